// Test-Comp's input functions. All are weak, because a task may define any of them itself.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"

// On its own a program reads standard input and ends with it, as under a validator.
static const uint8_t *read_alone(uint32_t size) {
  static uint8_t value[16];
  if (fread(value, 1, size, stdin) != size) exit(0);
  return value;
}

// Provides for a read that goes past the input.
static __attribute__((noinline)) void prepare_read(struct state *s, uint32_t tag, uint32_t size) {
  struct run *run = &s->run;
  uint32_t at = run->result.bytes_read, end = at + size;
  if (s->batch.states) fizz_note_state(s);
  if (end > s->batch.max_bytes) fizz_violate(FIZZ_BYTE_LIMIT);
  if (end - run->input_size > s->batch.max_padding) fizz_violate(FIZZ_PADDING_LIMIT);
  if (run->input != s->bytes) run->input = memcpy(s->bytes, run->input, run->input_size);
  // Whole words, as `bytes` has room to spare. A value that the input begins keeps those bytes.
  uint8_t *to = s->bytes + (at > run->input_size ? at : run->input_size);
  memcpy(to, &(uint64_t){fizz_pad(s, tag)}, sizeof(uint64_t));
  if (size <= sizeof(uint64_t)) return;
  bool whole = s->batch.padding == FIZZ_PAD_85 || s->batch.padding == FIZZ_PAD_RANDOM;
  memcpy(to + sizeof(uint64_t), &(uint64_t){whole ? fizz_pad(s, tag) : 0}, sizeof(uint64_t));
}

INLINE const uint8_t *read_next(struct state *s, enum fizz_type type, uint32_t size) {
  struct run *run = &s->run;
  uint32_t tag = (__fizz_frame & ~DEPTH_MASK) | type, at = run->result.bytes_read;
  if (UNLIKELY(at + size > run->input_size)) prepare_read(s, tag, size);
  s->values[run->result.values++] = tag;
  run->result.bytes_read = at + size;
  return run->input + at;
}

static __attribute__((noinline)) const uint8_t *read_in_turn(struct state *s, enum fizz_type type,
                                                             uint32_t size) {
  bool locked = fizz_lock(s);
  const uint8_t *value = read_next(s, type, size);
  if (locked) fizz_unlock(s);
  return value;
}

INLINE const uint8_t *read_value(enum fizz_type type, uint32_t size) {
  struct state *s = fizz_state;
  if (UNLIKELY(!s)) return read_alone(size);
  return LIKELY(single_threaded()) ? read_next(s, type, size) : read_in_turn(s, type, size);
}

#define NONDET(name, T, type)                                     \
  WEAK T __VERIFIER_nondet_##name(void) {                         \
    T value;                                                      \
    memcpy(&value, read_value(type, sizeof value), sizeof value); \
    return value;                                                 \
  }
#define LONG_TYPE (sizeof(long) == 8 ? FIZZ_INT64 : FIZZ_INT32)
#define ULONG_TYPE (sizeof(long) == 8 ? FIZZ_UINT64 : FIZZ_UINT32)

NONDET(char, char, FIZZ_INT8)
NONDET(uchar, unsigned char, FIZZ_UINT8)
NONDET(unsigned_char, unsigned char, FIZZ_UINT8)
NONDET(u8, uint8_t, FIZZ_UINT8)
NONDET(short, short, FIZZ_INT16)
NONDET(ushort, unsigned short, FIZZ_UINT16)
NONDET(unsigned_short, unsigned short, FIZZ_UINT16)
NONDET(u16, uint16_t, FIZZ_UINT16)
NONDET(int, int, FIZZ_INT32)
NONDET(uint, unsigned, FIZZ_UINT32)
NONDET(unsigned, unsigned, FIZZ_UINT32)
NONDET(unsigned_int, unsigned, FIZZ_UINT32)
NONDET(u32, uint32_t, FIZZ_UINT32)
NONDET(U32, uint32_t, FIZZ_UINT32)
NONDET(long, long, LONG_TYPE)
NONDET(ulong, unsigned long, ULONG_TYPE)
NONDET(unsigned_long, unsigned long, ULONG_TYPE)
NONDET(size_t, size_t, ULONG_TYPE)
NONDET(pthread_t, unsigned long, ULONG_TYPE)
NONDET(pointer, void *, ULONG_TYPE)
NONDET(pchar, char *, ULONG_TYPE)
NONDET(longlong, long long, FIZZ_INT64)
NONDET(loff_t, long long, FIZZ_INT64)
NONDET(ulonglong, unsigned long long, FIZZ_UINT64)
NONDET(sector_t, unsigned long long, FIZZ_UINT64)
#ifdef __SIZEOF_INT128__
NONDET(int128, __int128, FIZZ_INT128)
NONDET(uint128, unsigned __int128, FIZZ_UINT128)
#endif

// A test can only say "nan", so every NaN is read as the one that a validator makes of that.
#define NONDET_REAL(T, Bits, type, infinity, nan)                          \
  WEAK T __VERIFIER_nondet_##T(void) {                                     \
    union {                                                                \
      Bits bits;                                                           \
      T value;                                                             \
    } read;                                                                \
    memcpy(&read, read_value(type, sizeof read), sizeof read);             \
    if ((Bits)(read.bits << 1) > (Bits)(infinity) << 1) read.bits = (nan); \
    return read.value;                                                     \
  }
NONDET_REAL(float, uint32_t, FIZZ_FLOAT32, 0x7f800000, 0x7fc00000)
NONDET_REAL(double, uint64_t, FIZZ_FLOAT64, 0x7ff0000000000000, 0x7ff8000000000000)

WEAK bool __VERIFIER_nondet_bool(void) { return *read_value(FIZZ_BOOL, 1) & 1; }

WEAK void __VERIFIER_nondet_memory(void *memory, size_t size) {
  for (size_t i = 0; i < size; i++) ((uint8_t *)memory)[i] = *read_value(FIZZ_UINT8, 1);
  fizz_mark_initialized(memory, size);
}

void *__fizz_calloc(size_t count, size_t each);

// The string is one that a test can spell; see server/results/suite/string.go.
WEAK const char *__VERIFIER_nondet_string(void) {
  char letters[FIZZ_STRING_LETTERS + 1] = {0};
  for (size_t i = 0; i < FIZZ_STRING_LETTERS; i++) letters[i] = (char)*read_value(FIZZ_LETTER, 1);
  size_t size = 0;
  while (letters[size] > ' ' && letters[size] <= '~') size++;
  bool is_plain = size && letters[0] != '"' && letters[0] != '\'';
  enum { TESTCOV_BLOCK = 3001 };  // a program may count on the room that TestCov gives it
  return memcpy(__fizz_calloc(TESTCOV_BLOCK, 1), is_plain ? letters : "0", is_plain ? size : 1);
}

WEAK void __VERIFIER_assume(int holds) {
  if (holds) return;
  if (fizz_state) fizz_end(FIZZ_NORMAL, 0, 0);
  exit(0);
}

// The pass reports the call itself; these only end the run.
WEAK void reach_error(void) {
  if (fizz_state) fizz_end(FIZZ_ABORTED, 0, CALLER());
  (void)fputs("reach_error was called\n", stderr);
  abort();
}

WEAK void __VERIFIER_error(void) { reach_error(); }
