// Watches the process that runs the program, so that a run needs no system call for its time limit.
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "runtime.h"

enum { TICK_MILLISECONDS = 20 };

static sigset_t only_child_signal(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  return set;
}

void fizz_prepare_supervisor(void) {
  sigset_t set = only_child_signal();
  sigprocmask(SIG_BLOCK, &set, NULL);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

pid_t fizz_fork(void) {
  pid_t parent = getpid(), child = fork();
  if (child < 0) fizz_fail("fizz runtime: cannot fork");
  if (child) return child;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(2);
  // A group of its own, so that whatever the program starts ends with it.
  setpgid(0, 0);
  sigset_t set = only_child_signal();
  sigprocmask(SIG_UNBLOCK, &set, NULL);
  errno = 0;  // the supervisor's is not the program's
  return 0;
}

static uint32_t milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

// The server closes its end of the pipes when it wants the target gone.
static bool abandoned(void) {
  struct pollfd commands = {.fd = FIZZ_COMMAND_FD};
  return poll(&commands, 1, 0) > 0;
}

// An in-process child may be just leaving the slow run. Stopped, it cannot begin the next one,
// which would get the blame.
static bool caught_in(const struct state *s, pid_t child, uint32_t run) {
  if (!s->setup.in_process) return true;
  siginfo_t info;
  kill(child, SIGSTOP);
  waitid(P_PID, child, &info, WSTOPPED | WEXITED | WNOWAIT);
  if (s->running && s->runs == run) return true;
  kill(child, SIGCONT);
  return false;
}

// Returns when the child is dead. If it died within a run, that run has its ending.
void fizz_supervise(struct state *s, pid_t child) {
  sigset_t set = only_child_signal();
  uint32_t run = s->runs, since = milliseconds();
  bool timed_out = false;
  int status;
  while (waitpid(child, &status, WNOHANG) != child) {
    if (sigtimedwait(&set, NULL, &(struct timespec){0, TICK_MILLISECONDS * 1000000L}) > 0) continue;
    if (s->runs != run || !s->running) {
      run = s->runs;
      since = milliseconds();
    }
    if (!timed_out && s->running && milliseconds() - since >= s->batch.max_milliseconds)
      timed_out = caught_in(s, child, run);
    if (abandoned()) s->finished = true;
    if (timed_out || s->finished) kill(child, SIGKILL);
  }
  kill(-child, SIGKILL);
  if (timed_out)
    fizz_set_ending(s, FIZZ_TIMEOUT, 0, 0);
  else if (WIFSIGNALED(status))
    fizz_set_ending(s, FIZZ_CRASH, WTERMSIG(status), 0);
}
