// The keeper is the target's first process. It runs none of the program, not even a constructor,
// and trusts no memory that it shares with it. However the server or the program ends, it leaves no
// process or file behind.
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>

#include "protocol.h"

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

// Forks, and returns in the child. The parent stays behind as the keeper.
void fizz_keep(const struct state *s, const char *scratch) {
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
    if (s->setup.confined) fizz_confine(scratch);
    sys_sigprocmask(SIG_SETMASK, &before, NULL);
    return;
  }
  sys_close(REPLY_FD);
  int status = outlive(child, &all);
  fizz_end_descendants();
  fizz_remove_folder(scratch);
  if (WIFSIGNALED(status)) fizz_die_of(WTERMSIG(status));
  sys_exit(WEXITSTATUS(status));
}
