// Runs the inputs of a batch, and reports each run.
#include <signal.h>
#include <string.h>

#include "protocol.h"

_Static_assert(FIZZ_OUTPUT_FLUSH + sizeof(struct fizz_result) +
                       FIZZ_MAX_RECORDS * sizeof(struct fizz_record) +
                       FIZZ_MAX_SLOTS * (sizeof(struct fizz_approach) + sizeof(uint32_t)) +
                       FIZZ_MAX_BYTES * (sizeof(uint32_t) + 1) + FIZZ_MAX_BLOB + FIZZ_MAX_NOTES <
                   FIZZ_OUTPUT_BYTES,
               "the largest result must fit");

// Taking a signal costs about as much as this many steps.
enum { SIGNAL_STEPS = 2000 };

static struct fizz_result *next_result(struct state *s) {
  return (struct fizz_result *)(s->region->output + s->progress.output_bytes);
}

// Takes the loop's saved state off the end of the input.
static void begin_step(struct state *s) {
  struct run *run = &s->run;
  uint32_t size = s->batch.state_bytes;
  run->saved_state = NULL;
  if (!size || size > run->input_size) return;
  run->input_size -= size;
  run->saved_state = run->input + run->input_size;
}

INLINE void begin_run(struct state *s) {
  struct fizz_input input = input_at(s, s->progress.done);
  struct run *run = &s->run;
  run->result = (struct fizz_result){.index = s->progress.done};
  run->input = s->region->input_bytes + input.offset;
  run->input_size = input.size < s->batch.max_bytes ? input.size : s->batch.max_bytes;
  run->spread = run->echoes_known = run->echoes_end = run->states_noted = 0;
  run->records = (struct fizz_record *)(next_result(s) + 1);
  run->ended = run->has_stack = run->threaded = false;
  run->warnings = run->lasting_notes = 0;
  run->allocated = run->allocations = run->context = run->balance = run->fault_signal = 0;
  if (UNLIKELY(__fizz_has_stand_ins)) {
    run->counted = (struct allocations){0};
    run->skipped = 0;
  }
  if (s->input.untyped) run->result.bytes_read = run->input_size;
  if (s->input.deliver) s->input.deliver(s);
  if (UNLIKELY(s->batch.guess)) fizz_apply_guess(s);
  __fizz_stepped_loop = s->batch.loop;
  if (UNLIKELY(s->batch.loop)) begin_step(s);
  __fizz_frame = 1;
  s->runs++;
  __atomic_store_n(&s->running, true, __ATOMIC_RELEASE);
}

static uint8_t *append(uint8_t *to, const void *from, size_t size) {
  return (uint8_t *)memcpy(to, from, size) + size;
}

static uint8_t *append_approaches(struct state *s, uint8_t *to) {
  for (uint32_t i = 0; i < s->run.result.approaches; i++) {
    const struct fizz_approach *approach = &s->approaches[i].report;
    s->approached[approach->slot] = 0;
    to = append(to, approach, sizeof *approach);
  }
  return to;
}

static uint8_t *append_hits(struct state *s, uint8_t *to) {
  uint32_t *hits = (uint32_t *)to, *end = fizz_list_hits(s, hits);
  s->run.result.hits = end - hits;
  return (uint8_t *)end;
}

static __attribute__((noinline)) void report(struct state *s) {
  struct run *run = &s->run;
  struct fizz_result *result = &run->result;
  if (result->bytes_read > run->input_size) result->padding = result->bytes_read - run->input_size;
  if (s->input.is_unread && s->input.is_unread(s)) result->flags |= FIZZ_UNREAD;
  if (s->places && s->batch.lists_allocations) fizz_note_allocations(s);
  if (result->novel && shows_bug(s)) fizz_note_history(s);
  uint8_t *to = append_approaches(s, (uint8_t *)(run->records + result->records));
  to = append(to, s->values, result->values * sizeof *s->values);
  bool is_wanted = s->batch.all_hits && fizz_passes_required(s);
  if (result->novel || is_wanted) to = append_hits(s, to);
  if (is_wanted && s->batch.first_wins && result->ending == FIZZ_NORMAL) s->batch.count = 0;
  to = append(to, s->blob, result->blob);
  to = append(to, s->bytes + run->input_size, result->padding);
  to = append(to, s->notes, result->notes);
  *next_result(s) = *result;
  s->progress.output_bytes = (to - s->region->output + 7) & ~7;
}

static void forget_approaches(struct state *s) {
  for (uint32_t i = 0; i < s->run.result.approaches; i++) {
    const struct approach *approach = &s->approaches[i];
    s->region->closest[approach->report.slot] = approach->before;
    s->approached[approach->report.slot] = 0;
  }
  s->run.result.approaches = 0;
}

// Leaves the guide as it was, so that a real run can still find what the rehearsal has passed.
static __attribute__((noinline)) void report_rehearsal(struct state *s) {
  struct fizz_result *result = &s->run.result;
  if (result->novel && fizz_passes_new_slot(s)) result->flags |= FIZZ_PROMISING;
  result->novel = s->batch.all_hits = false;
  forget_approaches(s);
  report(s);
}

// A new worker does not undo what a harness's cut run did to files, such as taking a lock. The
// server must hear of that before the next run.
static __attribute__((noinline)) void look_for_left_files(struct state *s) {
  if (!s->input.call || !s->setup.opens || s->setup.judge || !fizz_scratch_has_files(s)) return;
  s->run.result.flags |= FIZZ_LEFT_FILES;
  s->run.result.novel = true;
  s->batch.count = 0;
}

INLINE void report_if_wanted(struct state *s) {
  struct fizz_result *result = &s->run.result;
  if (UNLIKELY(result->ending == FIZZ_VIOLATION) && s->setup.exit_after_cut) look_for_left_files(s);
  if (fizz_ending_is_novel(s) || result->approaches || result->new_state_at) result->novel = true;
  if (result->novel || s->batch.all_hits || s->batch.mode != FIZZ_SCREEN) report(s);
}

// Only a sanitizer or a failed assert leaves a report.
static bool may_have_report(const struct state *s) {
  enum fizz_ending ending = s->run.result.ending;
  return s->setup.judge || ending == FIZZ_SANITIZED || s->run.warnings ||
         (ending == FIZZ_ASSERTED && s->run.has_stack);
}

// A kill or a stack overflow can come between a counter's filling up and its hook. The counter
// would then pass for hot in every later run. It can also leave a line half awake.
static bool may_be_torn(const struct fizz_result *result) {
  return result->ending == FIZZ_TIMEOUT || result->signal == SIGSEGV || result->signal == SIGKILL;
}

INLINE void finish_run(struct state *s) {
  struct fizz_result *result = &s->run.result;
  bool locked = s->worker && !single_threaded() && fizz_lock(s);
  s->running = s->repeating = false;
  if (locked) fizz_unlock(s);
  fizz_scan(s);
  if (s->heap.used) fizz_drop_heap(s);
  if (UNLIKELY(may_have_report(s))) fizz_take_report(s);
  if (UNLIKELY(s->cannot_check_leaks)) result->flags |= FIZZ_LEAKS_UNCHECKED;
  result->steps += result->values;
  if (UNLIKELY(s->timing.on)) fizz_charge_time(s);
  if (UNLIKELY(is_rehearsal(s)))
    report_rehearsal(s);
  else
    report_if_wanted(s);
  fizz_clear_counts(s);
  if (may_be_torn(result)) fizz_reset_counters(s);
  if (s->run.threaded) fizz_reheat(s);  // a race may have left a slot hot, or cold
  // The rest of the batch may hang too, and the server must hear of this hang while it has time.
  if (UNLIKELY(result->ending == FIZZ_TIMEOUT) && !s->setup.judge) s->batch.count = 0;
  s->progress.steps += result->steps + (result->ending == FIZZ_CRASH ? SIGNAL_STEPS : 0);
  // One by one: a wide copy of fields that were just written stalls the processor.
  volatile struct fizz_progress *published = &s->region->progress;
  published->steps = s->progress.steps;
  published->output_bytes = s->progress.output_bytes;
  published->done = ++s->progress.done;
}

// Reports the run of a worker that has died.
void fizz_finish_run(struct state *s) { finish_run(s); }

// Returns when the batch is done, or its output is due to be flushed. A trivial run takes a few
// hundred nanoseconds, so this loop makes as few calls as it can.
void fizz_run_batch(struct state *s, void (*execute)(struct state *)) {
  while (s->progress.done < s->batch.count && s->progress.output_bytes < FIZZ_OUTPUT_FLUSH) {
    begin_run(s);
    execute(s);
    finish_run(s);
  }
}

// Forgets the run, so that the next worker starts with the same input.
void fizz_repeat_run(struct state *s) {
  forget_approaches(s);
  fizz_reset_counters(s);
  fizz_take_report(s);
  s->running = false;
  s->repeating = true;
}
