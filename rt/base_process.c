// Starts and ends processes.
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>

#include "base.h"

pid_t __fork(void);
WEAK pid_t __interceptor_fork(void);

// The set that holds only SIGCHLD.
sigset_t fizz_child_signal(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  return set;
}

// Forks a child that dies with its parent. A program may define its own fork, so this calls the C
// library's second name for it, or the version of a sanitizer, which must know of the fork.
pid_t fizz_fork(void) {
  long parent = syscall(SYS_getpid);
  pid_t child = __interceptor_fork ? __interceptor_fork() : __fork();
  if (child < 0) fizz_fail("fizz runtime: cannot fork");
  if (child) return child;
  sys_prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (syscall(SYS_getppid) != parent) sys_exit(2);
  // A group of its own, so that whatever the program starts ends with it.
  syscall(SYS_setpgid, 0, 0);
  sigset_t set = fizz_child_signal();
  sys_sigprocmask(SIG_UNBLOCK, &set, NULL);
  errno = 0;  // the supervisor's is not the program's
  return 0;
}

static bool kill_children(void) {
  char list[PAGE];
  int fd = sys_open("/proc/thread-self/children", O_RDONLY);
  ssize_t size = sys_read(fd, list, sizeof list);
  sys_close(fd);
  for (pid_t i = 0, pid = 0; i < size; i++) {
    if (list[i] != ' ') {
      pid = 10 * pid + list[i] - '0';
    } else if (pid) {
      sys_kill(-pid, SIGKILL);
      sys_kill(pid, SIGKILL);
      pid = 0;
    }
  }
  return size > 0;
}

// The caller is a subreaper, so the children of each process that it kills become its own.
void fizz_end_descendants(void) {
  for (pid_t reaped; (reaped = sys_waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
    if (reaped) continue;
    if (!kill_children()) return;
    sys_waitpid(-1, NULL, __WALL);
  }
}

// Ends this process by that signal, whatever handlers the program has installed.
void fizz_die_of(int number) {
  sigset_t none;
  sigemptyset(&none);
  __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  sys_sigprocmask(SIG_SETMASK, &none, NULL);
  syscall(SYS_tgkill, syscall(SYS_getpid), syscall(SYS_gettid), number);
  sys_exit(2);
}
