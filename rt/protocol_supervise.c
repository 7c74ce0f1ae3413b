// Watches the process that runs the program, so that a run needs no system call for its time limit.
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>

#include "protocol.h"

enum { TICK_MILLISECONDS = 20, TICKS_FOR_A_STACK = 10 };
// A sanitizer that has begun its report gets this long to name the frames.
enum { REPORT_MILLISECONDS = 20000 };

// The program started processes before its first run, and may need them.
static bool has_helpers;

void fizz_prepare_supervisor(void) {
  sigset_t set = fizz_child_signal();
  sys_sigprocmask(SIG_BLOCK, &set, NULL);
  // If a constructor has it ignored, no child can be waited for.
  __sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  has_helpers = !sys_waitid(P_ALL, 0, WEXITED | WNOHANG | WNOWAIT);
  sys_prctl(PR_SET_CHILD_SUBREAPER, !has_helpers);
}

static uint32_t milliseconds(void) { return fizz_nanoseconds(CLOCK_MONOTONIC) / 1000000; }

// A busy machine must not make a hang, so a confirming run's waits for a processor do not count.
static bool is_late(const struct state *s, pid_t child, uint32_t since) {
  uint32_t spent = milliseconds() - since;
  if (spent < s->batch.max_milliseconds) return false;
  // After a warning, a report is no sign that the run is ending.
  bool reports = fizz_has_report() && (!s->run.warnings || s->setup.symbolizes);
  if (reports && spent - s->batch.max_milliseconds < REPORT_MILLISECONDS) return false;
  if (!s->setup.judge) return true;
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/%d/schedstat", child);
  return (spent - s->batch.max_milliseconds) * 1000000ULL >= fizz_read_number(path, 2);
}

// Says whether the child is still in that run, and if so leaves it stopped. Otherwise a worker that
// is just finishing the slow run could begin the next one, which would get the blame.
static bool caught_in(const struct state *s, pid_t child, uint32_t run) {
  if (!s->reset.reuses_worker) return true;
  sys_kill(child, SIGSTOP);
  sys_waitid(P_PID, child, WSTOPPED | WEXITED | WNOWAIT);
  if (s->running && s->runs == run) return true;
  sys_kill(child, SIGCONT);
  return false;
}

// The program has written over shared memory, so all that can be reported is how the child died.
static _Noreturn void report_damage(int signal) {
  uint8_t reply = FIZZ_DAMAGED | signal;
  sys_exit(sys_write(REPLY_FD, &reply, 1) == 1 ? 0 : 2);
}

static bool await_child(long nanoseconds) {
  sigset_t set = fizz_child_signal();
  struct timespec tick = {0, nanoseconds};
  return syscall(SYS_rt_sigtimedwait, &set, NULL, &tick, (size_t)KERNEL_SIGNAL_SET_BYTES) > 0;
}

// The worker is stopped, or has only this run. The run ends as if its steps had run out.
static void cut_short(struct state *s, pid_t child) {
  if (s->run.ended) {  // just now
    sys_kill(child, SIGCONT);
    return;
  }
  s->run.result.limit = FIZZ_STEP_LIMIT;
  s->run.result.flags |= FIZZ_TOO_SLOW;
  fizz_set_ending(s, FIZZ_VIOLATION, SIGKILL, 0);
  sys_kill(child, SIGKILL);
}

// Gives the run its ending, unless the worker has.
static void note_death(struct state *s, int status, bool late) {
  if (late) {
    fizz_set_ending(s, FIZZ_TIMEOUT, 0, 0);
  } else if (s->run.fault_signal) {
    fizz_set_ending(s, FIZZ_CRASH, s->run.fault_signal, s->run.fault_place);
  } else if (WIFSIGNALED(status)) {
    fizz_set_ending(s, FIZZ_CRASH, WTERMSIG(status), 0);
  } else if (!s->run.ended && !(s->run.result.flags & FIZZ_EXITED)) {
    note_return(s, WEXITSTATUS(status));
  }
}

// Returns when the child is dead. If it died within a run, that run has its ending.
void fizz_supervise(struct state *s, pid_t child) {
  uint32_t run = s->runs, since = milliseconds(), ticks_late = 0;
  struct stopwatch watch = {.worker = child};
  int status;
  while (sys_waitpid(child, &status, WNOHANG) != child) {
    long tick = fizz_next_look(s, &watch, TICK_MILLISECONDS * 1000000L);
    if (await_child(tick)) continue;
    if (!state_is_sealed(s)) report_damage(0);
    if (fizz_is_too_slow(s, &watch, tick) && caught_in(s, child, watch.run)) cut_short(s, child);
    if (s->runs != run || !s->running || s->untimed) {
      run = s->runs;
      since = milliseconds();
    }
    if (!ticks_late && (!s->running || !is_late(s, child, since) || !caught_in(s, child, run)))
      continue;
    bool asks = s->setup.judge && ticks_late < TICKS_FOR_A_STACK;
    sys_kill(child, asks ? HANG_SIGNAL : SIGKILL);
    if (asks && s->reset.reuses_worker) sys_kill(child, SIGCONT);  // caught_in has stopped it
    ticks_late++;
  }
  sys_kill(-child, SIGKILL);
  if (!has_helpers && !s->reset.contained) fizz_end_descendants();
  if (!is_intact(s)) report_damage(WIFSIGNALED(status) && !ticks_late ? WTERMSIG(status) : 0);
  s->locked = false;
  note_death(s, status, ticks_late);
}
