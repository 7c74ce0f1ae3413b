#include "runner.c"

// A test is a list of values. The n-th answers the n-th call, and a call after the last ends the
// run.
static const char *fizz_next(void) {
  static size_t at;
  const char *data = fizz_current->data;
  while (data[at] == ' ') at++;
  if (!data[at]) exit(0);
  const char *value = data + at;
  while (data[at] && data[at] != ' ') at++;
  return value;
}

static fizz_widest fizz_integer(void) {
  const char *text = fizz_next();
  fizz_widest n = 0;
  for (const char *c = text + (*text == '-'); *c >= '0' && *c <= '9'; c++)
    n = n * 10 + (unsigned)(*c - '0');
  return *text == '-' ? -n : n;
}

// All are weak, because the program may define any of them itself.
#define FIZZ_NONDET_AS(name, T) \
  FIZZ_WEAK T __VERIFIER_nondet_##name(void) { return (T)fizz_integer(); }

FIZZ_NONDET_AS(bool, _Bool)
FIZZ_NONDET_AS(char, char)
FIZZ_NONDET_AS(uchar, unsigned char)
FIZZ_NONDET_AS(unsigned_char, unsigned char)
FIZZ_NONDET_AS(u8, unsigned char)
FIZZ_NONDET_AS(short, short)
FIZZ_NONDET_AS(ushort, unsigned short)
FIZZ_NONDET_AS(unsigned_short, unsigned short)
FIZZ_NONDET_AS(u16, unsigned short)
FIZZ_NONDET_AS(int, int)
FIZZ_NONDET_AS(uint, unsigned)
FIZZ_NONDET_AS(unsigned, unsigned)
FIZZ_NONDET_AS(unsigned_int, unsigned)
FIZZ_NONDET_AS(u32, unsigned)
FIZZ_NONDET_AS(U32, unsigned)
FIZZ_NONDET_AS(long, long)
FIZZ_NONDET_AS(ulong, unsigned long)
FIZZ_NONDET_AS(unsigned_long, unsigned long)
FIZZ_NONDET_AS(size_t, size_t)
FIZZ_NONDET_AS(pthread_t, unsigned long)
FIZZ_NONDET_AS(longlong, long long)
FIZZ_NONDET_AS(loff_t, long long)
FIZZ_NONDET_AS(ulonglong, unsigned long long)
FIZZ_NONDET_AS(sector_t, unsigned long long)
#ifdef __SIZEOF_INT128__
FIZZ_NONDET_AS(int128, fizz_signed_widest)
FIZZ_NONDET_AS(uint128, fizz_widest)
#endif

FIZZ_WEAK void *__VERIFIER_nondet_pointer(void) { return (void *)(size_t)fizz_integer(); }
FIZZ_WEAK char *__VERIFIER_nondet_pchar(void) { return (char *)(size_t)fizz_integer(); }
FIZZ_WEAK float __VERIFIER_nondet_float(void) { return strtof(fizz_next(), NULL); }
FIZZ_WEAK double __VERIFIER_nondet_double(void) { return strtod(fizz_next(), NULL); }

FIZZ_WEAK void __VERIFIER_nondet_memory(void *memory, size_t size) {
  for (size_t i = 0; i < size; i++) ((unsigned char *)memory)[i] = (unsigned char)fizz_integer();
}

// A string is 32 values, which end in zeros unless it is that long. Its block is as large as
// TestCov's.
FIZZ_WEAK const char *__VERIFIER_nondet_string(void) {
  char *text = calloc(3001, 1);
  for (int i = 0; i < 32; i++) text[i] = (char)fizz_integer();
  return text;
}

FIZZ_WEAK void __VERIFIER_assume(int holds) {
  if (!holds) exit(0);
}
