// Puts back the handlers of signals, the set of those that are blocked, and the timers.
#include <sys/time.h>

#include "reset.h"
#include "snapshot.h"

enum { SIGNALS = 8 * KERNEL_SIGNAL_SET_BYTES };

static uint64_t blocked_signals(void) {
  uint64_t blocked = 0;
  KERNEL(SYS_rt_sigprocmask, SIG_BLOCK, 0, (long)&blocked, sizeof blocked);
  return blocked;
}

void fizz_save_signals(struct snapshot *shot) { shot->blocked_signals = blocked_signals(); }

// Makes a call of rt_sigaction.
long fizz_change_action(struct snapshot *shot, const struct call *call) {
  int number = (int)call->arguments[0];
  if (number == SIGSYS) return REFUSED;
  if (number < 1 || number > SIGNALS || number == SIGKILL || number == SIGSTOP)
    return perform(call);  // which fails
  uint64_t bit = 1ULL << (number - 1);
  if (!(shot->changed_signals & bit))
    KERNEL(SYS_rt_sigaction, number, 0, (long)&shot->actions[number - 1], KERNEL_SIGNAL_SET_BYTES);
  shot->changed_signals |= bit;
  return perform(call);
}

static void stop_timers(void) {
  static const struct itimerval never;
  KERNEL(SYS_setitimer, ITIMER_REAL, (long)&never);
  KERNEL(SYS_setitimer, ITIMER_VIRTUAL, (long)&never);
  KERNEL(SYS_setitimer, ITIMER_PROF, (long)&never);
}

// Returns false if a signal waits, which only a new worker is rid of.
bool fizz_restore_signals(struct snapshot *shot) {
  if (shot->has_timers) stop_timers();
  shot->has_timers = false;
  for (; shot->changed_signals; shot->changed_signals &= shot->changed_signals - 1) {
    int index = __builtin_ctzll(shot->changed_signals);
    KERNEL(SYS_rt_sigaction, index + 1, (long)&shot->actions[index], 0, KERNEL_SIGNAL_SET_BYTES);
  }
  uint64_t blocked = blocked_signals(), waiting = 0;
  if (blocked) KERNEL(SYS_rt_sigpending, (long)&waiting, sizeof waiting);
  if (waiting) return false;
  if (blocked != shot->blocked_signals)
    KERNEL(SYS_rt_sigprocmask, SIG_SETMASK, (long)&shot->blocked_signals, 0, sizeof blocked);
  return true;
}
