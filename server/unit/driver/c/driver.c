// Runs one test, given as a script that script.go wrote. It lays the arguments out in memory, makes
// the calls, and reports how the last one ended. A fault ends the test and not the process.
#include "driver.h"

#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// These lists are those of script.go, outcome.go and plan.Harm.
enum op { NEW, STORE, STORE_BITS, LINK, ADDRESS, COPY, CALL, REQUIRE, WATCH, MARK, FOLLOW };
enum test { IS_NOT_ZERO, IS_NOT_NEGATIVE, EQUALS };
enum message { PASSED, FAULTED, REJECTED, ENDED, MARKED, BLOCK, TRIES, TRIED };
enum harm { OVERFLOW = 1, DIVISION, SHIFT, ASSERTION, NULL_POINTER, OUT_OF_BOUNDS, FREED, OTHER };
enum state { LOCAL, ON_HEAP, RELEASED, GLOBAL };
enum access { READS, WRITES, FREES };
enum { IS_GLOBAL = 1 << 30, NONE = -1 };

enum {
  ARENA_BYTES = 4 << 20,
  // A test that needs more than this is no simple one.
  MOST_BLOCKS = 2048,
  LARGEST_BLOCK = 256 << 10,
  // Wide enough that a wrong index seldom lands in the next block.
  GAP = 256,
  ALIGNMENT = 64,
  NULL_PAGE = 4096,
  MOST_FOLLOWED = 256,
  MOST_MUTANTS = 1 << 16,
  // A mutant hangs if it evaluates so many times more than the code itself, which may evaluate
  // MOST_WORK.
  HANG_FACTOR = 8,
  LEAST_WORK = 500,
  MOST_WORK = 200000,
};

struct block {
  char *at;
  size_t size;
  enum state state;
  int number;  // in the script, or NONE if the code allocated it
};

static _Alignas(ALIGNMENT) char arena[ARENA_BYTES];
static char *arena_top = arena + ARENA_BYTES;
static struct block blocks[MOST_BLOCKS], watched[MOST_BLOCKS];
static char *numbered[MOST_BLOCKS];
static int block_count, watched_count, numbered_count;
static const unsigned char *script;
static bool running, observing;
// New blocks of the code's own are filled with this byte.
static uint8_t junk;
static jmp_buf finish;

// The state of a test's runs under mutants, which say nothing themselves.
static struct {
  bool on, began;
  int active;
  uint32_t work, most_work;
  // A mutant is worth a run if its mark is that of this test.
  uint32_t mark, marks[MOST_MUTANTS];
} trial;

static void say(uint64_t first, uint64_t second) {
  if (!trial.on) unit_say(first, second);
}

// Not memcpy and memset, which would check the gaps between variables.
static void copy(void *to, const void *from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static void fill(void *to, uint8_t byte, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

static _Noreturn void end_with(enum message message) {
  say(message, 0);
  longjmp(finish, 1);
}

void unit_reject(void) { end_with(REJECTED); }
void unit_end(void) { end_with(ENDED); }

// Returns the block that an address is in or next to.
static struct block *block_near(const char *address) {
  if (address < arena || address >= arena + ARENA_BYTES) return NULL;
  for (int i = block_count - 1; i >= 0; i--)
    if (address >= blocks[i].at - GAP / 2) return &blocks[i];
  return NULL;
}

static void say_fault(enum harm harm, const void *code, const char *address, enum access access) {
  const struct block *block = block_near(address);
  if (block && block->state == RELEASED) harm = FREED;
  say(FAULTED | harm << 8 | access << 16, (uintptr_t)code);
  say(block ? block->number : NONE, block ? address - block->at : 0);
}

static _Noreturn void fault(enum harm harm, const void *code, const char *address,
                            enum access access) {
  if (!running) abort();
  say_fault(harm, code, address, access);
  longjmp(finish, 1);
}

#define CALLER ((const char *)__builtin_return_address(0) - 1)

static char *new_block(size_t size, enum state state, int number) {
  if (size > LARGEST_BLOCK || block_count == MOST_BLOCKS) unit_reject();
  char *at = arena_top + GAP;
  if (at + size + GAP > arena + ARENA_BYTES) unit_reject();
  arena_top = at + ((size + ALIGNMENT - 1) & -(size_t)ALIGNMENT);
  __asan_unpoison_memory_region(at, size);
  fill(at, number == NONE ? junk : 0, size);
  blocks[block_count++] = (struct block){at, size, state, number};
  unit_live_blocks += state == ON_HEAP;
  return at;
}

static struct block *heap_block(char *at, const void *code) {
  struct block *block = block_near(at);
  if (!block || block->at != at || block->state != ON_HEAP) fault(FREED, code, at, FREES);
  return block;
}

static void release(struct block *block) {
  __asan_poison_memory_region(block->at, block->size);
  block->state = RELEASED;
  unit_live_blocks--;
}

void unit_free(void *block) {
  if (block && running) release(heap_block(block, CALLER));
}

void *unit_realloc(void *block, size_t size) {
  if (!running) return realloc(block, size);  // for a constructor
  struct block *old = block ? heap_block(block, CALLER) : NULL;
  if (unit_failing_allocation > 0 && --unit_failing_allocation == 0) return NULL;
  char *at = new_block(size, ON_HEAP, NONE);
  if (!old) return at;
  copy(at, old->at, size < old->size ? size : old->size);
  release(old);
  return at;
}

static void say_block(const struct block *block) {
  say(BLOCK | block->state << 8 | (uint64_t)(uint32_t)block->number << 32, block->size);
  say((uintptr_t)block->at, 0);
  for (size_t i = 0; block->state != RELEASED && i < block->size; i += 2 * sizeof(uint64_t)) {
    uint64_t words[2] = {0};
    copy(words, block->at + i, block->size - i < sizeof words ? block->size - i : sizeof words);
    say(words[0], words[1]);
  }
}

static void say_memory(void) {
  for (int i = 0; observing && i < block_count; i++) say_block(&blocks[i]);
  for (int i = 0; observing && i < watched_count; i++) say_block(&watched[i]);
}

static uint32_t next(void) {
  uint32_t word = script[0] | script[1] << 8 | script[2] << 16 | (uint32_t)script[3] << 24;
  script += sizeof word;
  return word;
}

static uint64_t next_long(void) {
  uint64_t low = next();
  return low | (uint64_t)next() << 32;
}

static char *next_place(void) {
  uint32_t block = next();
  return (block & IS_GLOBAL ? (char *)unit_global(block - IS_GLOBAL) : numbered[block]) + next();
}

static void store_bits(void) {
  char *at = next_place();
  uint32_t shift = next(), width = next();
  uint64_t value = next_long();
  for (uint32_t bit = shift; bit < shift + width; bit++, value >>= 1)
    at[bit / 8] = (char)((at[bit / 8] & ~(1 << bit % 8)) | (value & 1) << bit % 8);
}

// The result of a call that moves its object is the object of the next.
static void call(void) {
  unit_thunk *thunk = unit_thunks[next()];
  uint32_t repeats = next();
  char *arguments = next_place(), *result = next_place();
  int moved = (int)next();
  while (repeats--) {
    thunk(arguments, result);
    if (moved == NONE) continue;
    if (!*(void **)result) unit_reject();
    *(void **)(arguments + moved) = *(void **)result;
  }
}

static void require(void) {
  const char *at = next_place();
  uint32_t size = next(), test = next();
  int64_t value = 0, wanted = (int64_t)next_long();
  copy((char *)&value + sizeof value - size, at, size);
  value >>= 8 * (sizeof value - size);
  bool holds[] = {
      [IS_NOT_ZERO] = value != 0, [IS_NOT_NEGATIVE] = value >= 0, [EQUALS] = value == wanted};
  if (!holds[test]) unit_reject();
}

// The generated part has all its variables in these two sections.
extern char data_start[] __asm__("__start_unit_data"), data_end[] __asm__("__stop_unit_data");
extern char bss_start[] __asm__("__start_unit_bss"), bss_end[] __asm__("__stop_unit_bss");

// A result may point to a static local variable, which has no name to watch it by.
static void follow(char *at) {
  if (!(at >= data_start && at < data_end) && !(at >= bss_start && at < bss_end)) return;
  for (int i = 0; i < watched_count; i++)
    if (at >= watched[i].at && at < watched[i].at + watched[i].size) return;
  size_t size = 0;
  while (size < MOST_FOLLOWED && !__asan_address_is_poisoned(at + size)) size++;
  watched[watched_count++] = (struct block){at, size, GLOBAL, NONE};
}

static void step(void) {
  enum op op = next();
  char *at = op == STORE || op == LINK || op == ADDRESS || op == COPY ? next_place() : NULL;
  uint32_t size;
  switch (op) {
    case NEW:
      size = next();
      at = new_block(size, next(), numbered_count);
      numbered[numbered_count++] = at;
      break;
    case STORE:
      size = next();
      for (uint32_t i = 0; i < size; i++) at[i] = (char)*script++;
      break;
    case STORE_BITS:
      store_bits();
      break;
    case LINK:
      *(char **)at = next_place();
      break;
    case ADDRESS:
      *(void (**)(void))at = unit_addresses[next()];
      break;
    case COPY:
      *(char **)at = *(char **)next_place();
      break;
    case CALL:
      call();
      break;
    case REQUIRE:
      require();
      break;
    case WATCH:
      watched[watched_count] = (struct block){.state = GLOBAL, .number = (int)next()};
      watched[watched_count].at = unit_global(watched[watched_count].number);
      watched[watched_count++].size = next();
      break;
    case FOLLOW:
      follow(*(char **)next_place());
      break;
    case MARK:
      say_memory();
      say(MARKED, 0);
      trial.began = true;
      break;
  }
}

static void restore(char **first, char *start, const char *end) {
  if (!*first) {
    *first = malloc(end - start);
    copy(*first, start, end - start);
  }
  copy(start, *first, end - start);
}

// Returns whether the call under test has returned.
static bool run_steps(const unsigned char *first, const unsigned char *end, size_t shift) {
  static char *first_data, *first_bss;
  restore(&first_data, data_start, data_end);
  restore(&first_bss, bss_start, bss_end);
  __asan_poison_memory_region(arena, arena_top - arena);
  block_count = watched_count = numbered_count = 0;
  arena_top = arena + shift;
  trial.began = trial.work = 0;
  script = first;
  errno = 0;
  if (setjmp(finish)) return running = false;
  running = true;
  while (script < end) step();
  say_memory();
  say(PASSED, 0);
  running = false;
  return true;
}

int unit_mutant(int number) {
  if (!running) return 0;
  if (++trial.work > trial.most_work) unit_reject();
  if (!trial.began) return 0;
  if (!trial.active) trial.marks[number % MOST_MUTANTS] = trial.mark;
  return number == trial.active;
}

int unit_condition(int number, int value) { return unit_mutant(number + !value) ? !value : value; }

// Hashes what a test could check. That is not the size of a block, nor what nothing has written.
static uint64_t digest(uint64_t hash, const struct block *list, int count) {
  const uint64_t prime = 0x100000001b3;  // of FNV-1a
  for (const struct block *block = list; block < list + count; block++) {
    for (size_t i = 0; block->state != RELEASED && i < block->size; i++) {
      uint8_t byte = block->at[i];
      if (byte != junk && byte != 0) hash = (hash ^ (i << 8 | byte)) * prime;
      if (byte == 0 && block->number == NONE && (i == 0 || block->at[i - 1]))
        hash = (hash ^ i << 8) * prime;
    }
  }
  return hash;
}

static uint64_t digest_all(void) {
  return digest(digest(1, blocks, block_count), watched, watched_count);
}

static void try_mutants(const unsigned char *mutants, uint32_t count, const unsigned char *end) {
  const unsigned char *steps = mutants + count * sizeof(uint32_t);
  trial.mark++;
  trial.active = 0;
  trial.most_work = MOST_WORK;
  if (!run_steps(steps, end, 0)) return;
  uint64_t expected = digest_all();
  unit_say(TRIED | (uint64_t)trial.work << 32, 0);
  trial.most_work = HANG_FACTOR * trial.work + LEAST_WORK;
  for (uint32_t i = 0; i < count; i++) {
    script = mutants + i * sizeof(uint32_t);
    trial.active = (int)next();
    if (trial.marks[trial.active % MOST_MUTANTS] != trial.mark) continue;
    unit_say(TRIES, trial.active);
    bool caught = !run_steps(steps, end, 0) || digest_all() != expected;
    unit_say(TRIED | (uint64_t)trial.work << 32, caught);
  }
}

void unit_run(const unsigned char *start, size_t size) {
  if (size == 0) return;
  script = start;
  observing = next();
  junk = next();
  size_t shift = next() * (size_t)ALIGNMENT;
  uint32_t mutants = next();
  trial.on = mutants > 0;
  if (trial.on)
    try_mutants(script, mutants, start + size);
  else
    run_steps(script, start + size, shift);
}

// The linker sends the sanitizers' reports here, which spares a new process for each. build.go
// takes the names to wrap from the symbols of this file.
#define WRAP(name, ...)                                   \
  void wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name); \
  void wrap_##name(__VA_ARGS__)

static void check(const void *start, size_t size, enum access access, const void *code) {
  if (!running || size == 0) return;
  const char *at = start;
  if ((uintptr_t)at < NULL_PAGE) fault(NULL_POINTER, code, NULL, access);
  if (size > ARENA_BYTES) fault(OUT_OF_BOUNDS, code, NULL, access);
  const char *bad = __asan_region_is_poisoned((void *)at, size);
  if (!bad) return;
  // The last byte tells how large the block would have to be.
  fault(OUT_OF_BOUNDS, code,
        block_near(at + size - 1) == block_near(bad) && bad > at ? at + size - 1 : bad, access);
}

#define REPORTS(bytes)                                    \
  WRAP(__asan_report_load##bytes, char *at) {             \
    fault(OUT_OF_BOUNDS, CALLER, at + (bytes)-1, READS);  \
  }                                                       \
  WRAP(__asan_report_store##bytes, char *at) {            \
    fault(OUT_OF_BOUNDS, CALLER, at + (bytes)-1, WRITES); \
  }
REPORTS(1)
REPORTS(2)
REPORTS(4)
REPORTS(8)
REPORTS(16)
WRAP(__asan_report_load_n, char *at, size_t size) {
  fault(OUT_OF_BOUNDS, CALLER, at + size - 1, READS);
}
WRAP(__asan_report_store_n, char *at, size_t size) {
  fault(OUT_OF_BOUNDS, CALLER, at + size - 1, WRITES);
}

#define HANDLES(name, harm)                                           \
  WRAP(__ubsan_handle_##name, void *data, uintptr_t a, uintptr_t b) { \
    fault(harm, CALLER, NULL, READS);                                 \
  }
HANDLES(add_overflow_abort, OVERFLOW)
HANDLES(sub_overflow_abort, OVERFLOW)
HANDLES(mul_overflow_abort, OVERFLOW)
HANDLES(negate_overflow_abort, OVERFLOW)
HANDLES(float_cast_overflow_abort, OVERFLOW)
HANDLES(divrem_overflow_abort, b ? OVERFLOW : DIVISION)
HANDLES(shift_out_of_bounds_abort, SHIFT)
HANDLES(out_of_bounds_abort, OUT_OF_BOUNDS)
HANDLES(vla_bound_not_positive_abort, OUT_OF_BOUNDS)
HANDLES(type_mismatch_v1_abort, a ? OTHER : NULL_POINTER)
HANDLES(pointer_overflow_abort, a ? OUT_OF_BOUNDS : NULL_POINTER)
HANDLES(nonnull_arg_abort, NULL_POINTER)
HANDLES(load_invalid_value_abort, OTHER)
HANDLES(invalid_builtin_abort, OTHER)
HANDLES(builtin_unreachable, ASSERTION)

// The generated part renames these.
void unit_abort(void) { fault(ASSERTION, CALLER, NULL, READS); }
void unit___assert_fail(void) { fault(ASSERTION, CALLER, NULL, READS); }

// Returns the size of a string with its zero, or `most`. It stops at the first byte that is not
// there.
static size_t string_size(const char *text, size_t most, const void *code) {
  size_t size = 0;
  while (running && size < most) {
    if ((uintptr_t)text < NULL_PAGE || __asan_address_is_poisoned(text + size))
      check(text + size, 1, READS, code);
    if (!text[size++]) break;
  }
  return size;
}

// ASan's own report of an overlap would name the wrapper as its place.
static void check_apart(uintptr_t a, uintptr_t b, size_t size, const void *code) {
  if (running && a != b && (a - b < size || b - a < size)) fault(OTHER, code, NULL, WRITES);
}

// The commonest functions of the C library get their arguments checked first, for the same reason.
#define CHECKED(type, name, params, arguments, checks) \
  type real_##name params __asm__("__real_" #name);    \
  type wrap_##name params __asm__("__wrap_" #name);    \
  type wrap_##name params {                            \
    const void *code = CALLER;                         \
    checks;                                            \
    return real_##name arguments;                      \
  }
#define SIZE(text) string_size(text, SIZE_MAX, code)
#define MOVES (check(from, size, READS, code), check(to, size, WRITES, code))
CHECKED(void *, __asan_memcpy, (void *to, void *from, size_t size), (to, from, size),
        (MOVES, check_apart((uintptr_t)to, (uintptr_t)from, size, code)))
CHECKED(void *, __asan_memmove, (void *to, void *from, size_t size), (to, from, size), MOVES)
CHECKED(void *, __asan_memset, (void *to, int byte, size_t size), (to, byte, size),
        check(to, size, WRITES, code))
CHECKED(int, memcmp, (void *a, void *b, size_t size), (a, b, size),
        (check(a, size, READS, code), check(b, size, READS, code)))
CHECKED(size_t, strlen, (char *text), (text), SIZE(text))
CHECKED(char *, strcpy, (char *to, char *from), (to, from),
        (check(to, SIZE(from), WRITES, code),
         check_apart((uintptr_t)to, (uintptr_t)from, SIZE(from), code)))
CHECKED(char *, strcat, (char *to, char *from), (to, from),
        check(to, SIZE(to) + SIZE(from) - 1, WRITES, code))
CHECKED(char *, strncpy, (char *to, char *from, size_t size), (to, from, size),
        (string_size(from, size, code), check(to, size, WRITES, code)))

// Any other report ends the process, but the server still hears where it was.
void on_error(void) __asm__("__asan_on_error");
void on_error(void) {
  if (running && __asan_get_report_address())
    say_fault(OUT_OF_BOUNDS, NULL, __asan_get_report_address(), __asan_get_report_access_type());
  running = false;
}
