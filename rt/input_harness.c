// Input as the arguments of a libFuzzer harness, which may have a custom mutator.
#include <malloc.h>
#include <stdio.h>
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
// libFuzzer changes an input up to five times in a row. Here each mutant gets up to this many.
enum { MOST_MUTATIONS = 4 };

// A driver or a loop puts its own function here.
harness_function *fizz_harness = LLVMFuzzerTestOneInput;

uint32_t fizz_harness_features(void) {
  return (LLVMFuzzerTestOneInput ? FIZZ_HAS_HARNESS : 0) |
         (LLVMFuzzerCustomMutator ? FIZZ_HAS_MUTATOR : 0) |
         (LLVMFuzzerCustomCrossOver ? FIZZ_HAS_CROSS_OVER : 0) |
         (fizz_enter_loop ? FIZZ_HAS_LOOP : 0);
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

// The harness has returned by now, so the finding is placed at its start.
static _Noreturn void report_written_input(void) {
  static const char text[] = "ERROR: the harness overwrites its const input; give it a copy\n";
  struct state *s = fizz_state;
  sys_write(s ? REPORT_FD : STDERR_FILENO, text, sizeof text - 1);
  if (!s) abort();
  s->run.result.flags |= FIZZ_WROTE_INPUT;
  fizz_end(FIZZ_ASSERTED, 0, (uintptr_t)fizz_harness);
}

// A block of its own lets ASan see a read past the input.
int fizz_call_harness(const uint8_t *data, size_t size) {
  uint8_t *copy = (__real_malloc ? __real_malloc : malloc)(size ? size : 1);
  if (!copy && fizz_state) fizz_exhaust_memory(0);
  if (!copy) fizz_fail("cannot copy the input");
  if (!size && __asan_poison_memory_region) __asan_poison_memory_region(copy, 1);
  fizz_mark_initialized(memcpy(copy, data, size), size);
  fizz_enter_program(2);
  int verdict = fizz_harness(copy, size);
  fizz_leave_program();
  if (UNLIKELY(memcmp(copy, data, size))) report_written_input();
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

// Each mutation leaves the input in s->bytes, and returns its size.
static size_t cross_over(struct state *s, uint32_t seed) {
  struct fizz_input other = input_at(s, mix(~seed) % s->batch.count);
  fizz_enter_program(7);
  size_t size = LLVMFuzzerCustomCrossOver(s->run.input, s->run.input_size,
                                          s->region->input_bytes + other.offset, other.size,
                                          s->bytes, s->batch.max_bytes, seed);
  fizz_leave_program();
  return size;
}

static size_t call_mutator(struct state *s, uint32_t seed) {
  size_t size = s->run.input_size, most = s->batch.max_bytes;
  fizz_mark_initialized(memcpy(s->bytes, s->run.input, size), most);
  for (uint32_t left = 1 + mix(seed + 1) % MOST_MUTATIONS; left; left--, seed = mix(seed + 2)) {
    fizz_enter_program(4);
    size = LLVMFuzzerCustomMutator(s->bytes, size, most, seed);
    fizz_leave_program();
    if (!size || size > most) break;
  }
  return size;
}

// The changed input is reported as padding, all of it.
static void replace_input(struct state *s, size_t size) {
  s->run.input = s->bytes;
  s->run.input_size = 0;
  s->run.result.bytes_read = size;
}

static void mutate(struct state *s) {
  s->run.random = run_seed(s);
  uint32_t seed = mix(s->run.random);
  bool crosses =
      LLVMFuzzerCustomCrossOver && (!LLVMFuzzerCustomMutator || !(mix(seed) % CROSS_OVER_ONE_IN));
  fizz_count(s, false);
  size_t size = crosses ? cross_over(s, seed) : call_mutator(s, seed);
  fizz_count(s, true);
  __fizz_frame = 1;
  s->run.result.steps = 0;
  if (size && size <= s->batch.max_bytes) replace_input(s, size);  // or else the mutator gave up
}

// As in libFuzzer, a byte loses its top bit, and becomes a space unless it is then text.
static void fold_to_ascii(struct state *s) {
  uint32_t size = s->run.result.bytes_read;
  for (uint32_t i = 0; i < size; i++) {
    uint8_t byte = s->run.input[i] & 0x7f;
    bool is_text = (byte >= ' ' && byte <= '~') || (byte >= '\t' && byte <= '\r');
    s->bytes[i] = is_text ? byte : ' ';
  }
  replace_input(s, size);
}

static void call(struct state *s) {
  if (s->batch.custom && (LLVMFuzzerCustomMutator || LLVMFuzzerCustomCrossOver)) mutate(s);
  if (s->setup.only_ascii) fold_to_ascii(s);
  if (s->batch.earlier) run_earlier_inputs(s);
  if (UNLIKELY(s->extra_pairs)) fizz_clear_extra_counters();
  int verdict = fizz_call_harness(s->run.input, s->run.result.bytes_read);
  if (!fizz_state) sys_exit(0);  // this is a process that the harness forked
  if (!is_intact(s)) sys_exit(0);
  s->run.fault_signal = 0;
  if (UNLIKELY(s->extra_pairs)) fizz_collect_extra_counters(s);
  if (verdict == -1) s->run.result.flags |= FIZZ_REJECTED;
  if (!s->setup.quiet) (void)fflush(stdout);
  fizz_check_leaks();
  s->run.ended = true;
}

// Sets the harness up as libFuzzer would, and runs the inputs that belong to its start.
static void start(struct state *s) {
  if (!s->setup.judge) keep_freed_memory();
  fizz_register_extra_counters(s);
  if (s->setup.enters_main && !s->has_driver)
    fizz_harness = fizz_enter_loop(s);
  else
    fizz_initialize_harness(&s->argc, &s->argv);
  run_primers(s);
}

const struct input_kind fizz_input_harness = {
    .untyped = true,
    .must_return = true,
    .start = start,
    .call = call,
};
