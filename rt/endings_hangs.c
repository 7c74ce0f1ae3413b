// Finds out where a run hangs. The supervisor sends HANG_SIGNAL twice: the first gives the stack,
// and the sites that the run passes until the second are those of its loop.
#include <errno.h>
#include <string.h>
#include <ucontext.h>

#include "endings.h"

static bool watching;

static void set_counts_aside(struct state *s) {
  memcpy(s->idle_counters, s->counters, s->slots);
  for (uint32_t slot = 0; slot < s->slots; slot++) s->counters[slot] &= FIZZ_HOT;
}

static void note_loop(struct state *s) {
  for (uint32_t slot = 0; slot < s->slots; slot++) {
    bool passed = s->counters[slot] & ~FIZZ_HOT;
    uint8_t *note = passed ? fizz_add_note(s, FIZZ_NOTE_LOOP, sizeof(uint32_t)) : NULL;
    if (note) memcpy(note, &s->pair_sites[slot / 2], sizeof(uint32_t));
    if (s->idle_counters[slot] & ~FIZZ_HOT) s->counters[slot] = s->idle_counters[slot];
  }
}

static void on_hang(int signal, siginfo_t *info, void *context) {
  struct state *s = fizz_state;
  if (!s || !is_intact(s)) sys_exit(0);
  if (watching) {
    note_loop(s);
    sys_exit(0);
  }
  fizz_set_ending(s, FIZZ_TIMEOUT, 0, 0);
  fizz_note_stack(s, 0, 0);
  // The signal has ended a sleep, so the run would not go on as it did.
  if (((ucontext_t *)context)->uc_mcontext.gregs[RESULT] == -EINTR || s->muted) sys_exit(0);
  set_counts_aside(s);
  watching = true;
}

void fizz_catch_hangs(void) {
  struct sigaction action = {.sa_sigaction = on_hang, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  __sigaction(HANG_SIGNAL, &action, NULL);
}
