// Input as the arguments of a libFuzzer harness, which may have a custom mutator.
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"

WEAK int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
WEAK int LLVMFuzzerInitialize(int *argc, char ***argv);
WEAK size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
WEAK size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size,
                                      const uint8_t *second, size_t second_size, uint8_t *out,
                                      size_t most, unsigned seed);
WEAK void __asan_poison_memory_region(void *start, size_t size);
WEAK void __lsan_disable(void);
WEAK void __lsan_enable(void);
WEAK void *__real_malloc(size_t size);  // if the program has the linker wrap malloc
WEAK void __real_free(void *block);

enum { CROSS_OVER_ONE_IN = 8, KEPT_BY_MALLOC = 16 << 20 };

uint32_t fizz_harness_features(void) {
  return (LLVMFuzzerTestOneInput ? FIZZ_HAS_HARNESS : 0) |
         (LLVMFuzzerCustomMutator ? FIZZ_HAS_MUTATOR : 0);
}

// Otherwise each run gives its memory back to the system, and the next one faults it in again. This
// is a shortcut: a large block that is freed stays readable.
static void keep_freed_memory(void) {
  mallopt(M_MMAP_THRESHOLD, KEPT_BY_MALLOC);
  mallopt(M_TRIM_THRESHOLD, 4 * KEPT_BY_MALLOC);
}

void fizz_initialize_harness(int *argc, char ***argv) {
  if (!LLVMFuzzerInitialize) return;
  // No input is to blame for what it leaks.
  if (__lsan_disable) __lsan_disable();
  fizz_mark_initialized(argc, sizeof *argc);
  fizz_mark_initialized(argv, sizeof *argv);
  fizz_enter_program(2);
  LLVMFuzzerInitialize(argc, argv);
  fizz_leave_program();
  if (__lsan_enable) __lsan_enable();
}

// A block of its own lets ASan see a read past the input.
int fizz_call_harness(const uint8_t *data, size_t size) {
  uint8_t *copy = (__real_malloc ? __real_malloc : malloc)(size ? size : 1);
  if (!copy && fizz_state) fizz_exhaust_memory(0);
  if (!copy) fizz_fail("cannot copy the input");
  if (!size && __asan_poison_memory_region) __asan_poison_memory_region(copy, 1);
  fizz_mark_initialized(memcpy(copy, data, size), size);
  fizz_enter_program(2);
  int verdict = LLVMFuzzerTestOneInput(copy, size);
  fizz_leave_program();
  (__real_free ? __real_free : free)(copy);
  return verdict;
}

// Each input has a time limit of its own.
static void run_list(struct state *s, const struct fizz_list *list) {
  for (uint32_t at = 0, size; at < list->size; at += sizeof size + size) {
    memcpy(&size, list->bytes + at, sizeof size);
    fizz_call_harness(list->bytes + at + sizeof size, size);
    if (s && !fizz_state) sys_exit(0);
    if (s) s->runs++;
  }
}

static void run_primers(const struct state *s) {
  if (__lsan_disable) __lsan_disable();
  run_list(NULL, &s->region->primers);
  if (__lsan_enable) __lsan_enable();
}

static void run_earlier_inputs(struct state *s) {
  fizz_count(s, false);
  run_list(s, &s->region->earlier);
  fizz_count(s, true);
  s->run.result.steps = 0;
}

static size_t call_mutator(struct state *s, uint32_t seed) {
  struct run *run = &s->run;
  size_t size;
  if (!LLVMFuzzerCustomCrossOver || mix(seed) % CROSS_OVER_ONE_IN) {
    fizz_mark_initialized(memcpy(s->bytes, run->input, run->input_size), s->batch.max_bytes);
    fizz_enter_program(4);
    size = LLVMFuzzerCustomMutator(s->bytes, run->input_size, s->batch.max_bytes, seed);
  } else {
    struct fizz_input other = input_at(s, mix(~seed) % s->batch.count);
    fizz_enter_program(7);
    size = LLVMFuzzerCustomCrossOver(run->input, run->input_size,
                                     s->region->input_bytes + other.offset, other.size, s->bytes,
                                     s->batch.max_bytes, seed);
  }
  fizz_leave_program();
  return size;
}

// The changed input is reported as padding, all of it.
static void mutate(struct state *s) {
  struct run *run = &s->run;
  run->random = run_seed(s);
  fizz_count(s, false);
  size_t size = call_mutator(s, mix(run->random));
  fizz_count(s, true);
  __fizz_frame = 1;
  run->result.steps = 0;
  if (!size || size > s->batch.max_bytes) return;  // the mutator gave up
  run->input = s->bytes;
  run->input_size = 0;
  run->result.bytes_read = size;
}

static void call(struct state *s) {
  if (s->batch.custom && LLVMFuzzerCustomMutator) mutate(s);
  if (s->batch.earlier) run_earlier_inputs(s);
  int verdict = fizz_call_harness(s->run.input, s->run.result.bytes_read);
  if (!fizz_state) sys_exit(0);  // this is a process that the harness forked
  if (!is_intact(s)) sys_exit(0);
  s->run.fault_signal = 0;
  if (verdict == -1) s->run.result.flags |= FIZZ_REJECTED;
  fizz_check_leaks();
  s->run.ended = true;
}

// Sets the harness up as libFuzzer would, and runs the inputs that belong to its start.
static void start(struct state *s) {
  if (!s->setup.judge) keep_freed_memory();
  fizz_initialize_harness(&s->argc, &s->argv);
  run_primers(s);
}

const struct input_kind fizz_input_harness = {
    .untyped = true,
    .must_return = true,
    .start = start,
    .call = call,
};
