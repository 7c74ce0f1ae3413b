// Counts the program's allocations, and makes those fail that the batch names.
//
// An allocation's place is its calling context, which is the same in both bodies of a function and
// in every process. So a failure means the same in a new process as in a harness that has long been
// set up, and it stays at its call when the input changes.
#include <errno.h>
#include <string.h>

#include "hooks.h"

// A failure may damage what a harness keeps between runs, so its worker is replaced after this
// many. A new worker costs about as much as that many of the shortest runs.
enum { FAILURES_PER_WORKER = 2048 };

// Only a judge takes the stack, which is slow.
static void note_failure(struct state *s, const struct fizz_failure *failure) {
  struct fizz_failed failed = {*failure, s->run.counted.count};
  uint8_t *note = fizz_add_note(s, FIZZ_NOTE_FAILED, sizeof failed);
  if (!note) return;
  memcpy(note, &failed, sizeof failed);
  if (s->setup.judge)
    fizz_add_stack(s, 0, 0);
  else
    fizz_add_note(s, FIZZ_NOTE_STACK, 0);
  s->run.lasting_notes = s->run.result.notes;
  if (s->input.call && ++s->failures_here >= FAILURES_PER_WORKER) s->must_exit = true;
}

static bool count(struct state *s) {
  struct allocations *counted = &s->run.counted;
  uint32_t place = (__fizz_frame >> FIZZ_DEPTH_BITS) + 1;
  if (s->batch.lists_allocations && counted->count < FIZZ_MAX_ALLOCATIONS)
    s->places[counted->count] = place;
  counted->count++;
  if (counted->all_fail) return true;
  const struct fizz_failure *due = NULL;
  for (int i = 0; i < FIZZ_MAX_FAILURES; i++) {
    const struct fizz_failure *failure = &s->batch.failures[i];
    if (failure->place && failure->place != place) continue;
    if (++counted->matches[i] == failure->count) due = failure;
  }
  if (!due) return false;
  counted->all_fail = due->lasting;
  note_failure(s, due);
  return true;
}

bool fizz_count_allocation(void) {
  struct state *s = fizz_state;
  if (!s || !s->setup.counts_allocations || !s->running || s->muted || s->run.ended) return false;
  bool threaded = !single_threaded();
  if (threaded && !fizz_lock(s)) return false;
  bool fails = count(s);
  if (threaded) fizz_unlock(s);
  if (fails) errno = ENOMEM;
  return fails;
}

// Adds the list of the run's allocations to its report.
void fizz_note_allocations(struct state *s) {
  uint32_t count = s->run.counted.count;
  size_t size = (count < FIZZ_MAX_ALLOCATIONS ? count : FIZZ_MAX_ALLOCATIONS) * sizeof *s->places;
  uint8_t *note = fizz_add_note(s, FIZZ_NOTE_ALLOCATIONS, size);
  if (note) memcpy(note, s->places, size);
}
