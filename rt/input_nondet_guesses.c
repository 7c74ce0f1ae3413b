// Gives a task's uninitialised locals the values that the batch guesses; see enum fizz_guess.
#include "input.h"

// Drivers reach a few KiB into a struct, and container_of a little before it.
enum { OBJECT_BYTES = 16 << 10, BYTES_BEFORE = 4 << 10 };

static uintptr_t *object;

static long do_nothing(void) { return 0; }

void fizz_map_guessed_object(void) { object = fizz_map(0, OBJECT_BYTES, MAP_PRIVATE); }

// The reset after a run makes the variables zero again.
void fizz_apply_guess(const struct state *s) {
  if (!object || !s->reset.restores) return;
  bool linked = s->batch.guess == FIZZ_GUESS_LINKED;
  __fizz_unset_pointer = (uintptr_t)object + BYTES_BEFORE;
  __fizz_unset_callee = (uintptr_t)do_nothing;
  __fizz_unset_number = linked ? 1 : -1;
  uintptr_t word = linked ? __fizz_unset_pointer : 0;
  for (size_t i = 0; i < OBJECT_BYTES / sizeof *object; i++) object[i] = word;
}
