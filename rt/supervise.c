// Watches the process that runs the program, so that a run needs no system call for its time limit.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "runtime.h"

enum { TICK_MILLISECONDS = 20, TICKS_FOR_A_STACK = 10 };

// The program started processes before its first run, and may need them.
static bool has_helpers;

static sigset_t only_child_signal(void) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, SIGCHLD);
  return set;
}

void fizz_prepare_supervisor(void) {
  sigset_t set = only_child_signal();
  sigprocmask(SIG_BLOCK, &set, NULL);
  // If a constructor has it ignored, no child can be waited for.
  if (signal(SIGCHLD, SIG_DFL) == SIG_ERR) fizz_fail("fizz runtime: cannot watch children");
  has_helpers = !waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT);
  prctl(PR_SET_CHILD_SUBREAPER, !has_helpers);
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

// A busy machine must not make a hang, so a confirming run's waits for a processor do not count.
static bool is_late(const struct state *s, pid_t child, uint32_t since) {
  uint32_t spent = milliseconds() - since;
  if (spent < s->batch.max_milliseconds) return false;
  if (s->setup.quiet) return true;
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/%d/schedstat", child);
  return (spent - s->batch.max_milliseconds) * 1000000ULL >= fizz_read_number(path, 2);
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

// Nothing in shared memory can be believed any more, but how the child died can.
static _Noreturn void report_damage(int signal) {
  uint8_t reply = FIZZ_DAMAGED | signal;
  _exit(write(REPLY_FD, &reply, 1) == 1 ? 0 : 2);
}

// Returns when the child is dead. If it died within a run, that run has its ending.
void fizz_supervise(struct state *s, pid_t child) {
  sigset_t set = only_child_signal();
  uint32_t run = s->runs, since = milliseconds(), ticks_late = 0;
  int status;
  while (waitpid(child, &status, WNOHANG) != child) {
    if (sigtimedwait(&set, NULL, &(struct timespec){0, TICK_MILLISECONDS * 1000000L}) > 0) continue;
    if (!state_is_sealed(s)) report_damage(0);
    if (s->runs != run || !s->running) {
      run = s->runs;
      since = milliseconds();
    }
    if (!ticks_late && (!s->running || !is_late(s, child, since) || !caught_in(s, child, run)))
      continue;
    if (s->setup.quiet || ticks_late == TICKS_FOR_A_STACK) kill(child, SIGKILL);
    if (!ticks_late++) kill(child, HANG_SIGNAL);
  }
  kill(-child, SIGKILL);
  if (!has_helpers && !s->setup.resettable) fizz_end_descendants();
  int signal = WIFSIGNALED(status) && !ticks_late ? WTERMSIG(status) : 0;
  if (!is_intact(s)) report_damage(signal);
  s->locked = false;
  if (ticks_late)
    fizz_set_ending(s, FIZZ_TIMEOUT, 0, 0);
  else if (signal)
    fizz_set_ending(s, FIZZ_CRASH, signal, 0);
}
