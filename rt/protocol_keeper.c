// The target's first process. It runs none of the program, not even a constructor, and trusts no
// memory that it shares with it. However the server or the program ends, it leaves no process or
// file behind.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include "runtime.h"

bool fizz_kept;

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

// Returns when the child has died, or the server has closed its end of the pipes.
static int outlive(pid_t child, const sigset_t *signals) {
  int children = (int)syscall(SYS_signalfd4, -1, signals, (size_t)KERNEL_SIGNAL_SET_BYTES, 0);
  struct pollfd events[] = {{.fd = COMMAND_FD}, {children, POLLIN, 0}};
  int status = 0;
  while (sys_poll(events, 2, -1) < 0 || !events[0].revents) {
    struct signalfd_siginfo signal;
    if (sys_read(events[1].fd, &signal, sizeof signal) < 0) break;
    for (pid_t dead; (dead = sys_waitpid(-1, &status, WNOHANG)) > 0;)
      if (dead == child) return status;
  }
  sys_kill(child, SIGKILL);
  sys_waitpid(child, &status, 0);
  return status;
}

// Returns in the child.
static void keep(const struct state *s, const char *scratch) {
  sigset_t all, before;
  sigfillset(&all);
  sys_sigprocmask(SIG_SETMASK, &all, &before);
  sys_prlimit(RLIMIT_CORE, &(struct rlimit64){0, 0}, NULL);
  sys_prctl(PR_SET_CHILD_SUBREAPER, 1);
  fizz_move_descriptor(FIZZ_COMMAND_FD, COMMAND_FD);
  fizz_move_descriptor(FIZZ_REPLY_FD, REPLY_FD);
  fizz_enter_scratch(s, scratch);
  pid_t child = fizz_fork();
  if (!child) {
    sys_sigprocmask(SIG_SETMASK, &before, NULL);
    return;
  }
  sys_close(REPLY_FD);
  int status = outlive(child, &all);
  fizz_end_descendants();
  fizz_remove_scratch(scratch);
  if (WIFSIGNALED(status)) fizz_die_of(WTERMSIG(status));
  sys_exit(WEXITSTATUS(status));
}

static void start(int argc, char **argv, char **environment) {
  static const char prefix[] = FIZZ_ENVIRONMENT "=";
  for (char **entry = environment; *entry; entry++) {
    if (strncmp(*entry, prefix, sizeof prefix - 1)) continue;
    const char *scratch = *entry + sizeof prefix - 1;
    if (!*scratch) return;
    *entry = (char *)prefix;  // a target that a constructor starts runs on its own
    fizz_kept = true;
    fizz_start_sanitizers();
    struct state *s = fizz_map_state();
    keep(s, scratch);
    fizz_before_constructors(s);
    return;
  }
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_constructors)(int, char **, char **) = start;
