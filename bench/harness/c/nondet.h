// The Test-Comp input functions, shared by the peers' harnesses and the replayer so that a file
// of bytes means the same to all three. The includer defines next_integer, next_bool, next_float,
// next_double and end_run. All are weak, because a task may bring its own.
#pragma once

#include <stddef.h>

#define WEAK __attribute__((weak))

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 widest;
#else
typedef unsigned long long widest;
#endif

// A 32-bit task built for 64 bits must still take four bytes for a long.
#ifdef TASK_ILP32
typedef int task_long;
typedef unsigned task_ulong;
#else
typedef long task_long;
typedef unsigned long task_ulong;
#endif

static inline widest next_integer(size_t size);
static inline _Bool next_bool(void);
static inline float next_float(void);
static inline double next_double(void);
static _Noreturn void end_run(void);

#define READ_AS(name, Type, Stored) \
  WEAK Type __VERIFIER_nondet_##name(void) { return (Type)(Stored)next_integer(sizeof(Stored)); }
#define READ(name, Type) READ_AS(name, Type, Type)

READ(char, char)
READ(uchar, unsigned char)
READ(unsigned_char, unsigned char)
READ(u8, unsigned char)
READ(short, short)
READ(ushort, unsigned short)
READ(unsigned_short, unsigned short)
READ(u16, unsigned short)
READ(int, int)
READ(uint, unsigned)
READ(unsigned, unsigned)
READ(unsigned_int, unsigned)
READ(u32, unsigned)
READ(longlong, long long)
READ(loff_t, long long)
READ(ulonglong, unsigned long long)
READ(sector_t, unsigned long long)
READ_AS(long, long, task_long)
READ_AS(ulong, unsigned long, task_ulong)
READ_AS(unsigned_long, unsigned long, task_ulong)
READ_AS(size_t, unsigned long, task_ulong)
READ_AS(pthread_t, unsigned long, task_ulong)
READ_AS(pointer, unsigned long, task_ulong)
READ_AS(pchar, unsigned long, task_ulong)
#ifdef __SIZEOF_INT128__
READ(int128, __int128)
READ(uint128, unsigned __int128)
#endif

WEAK _Bool __VERIFIER_nondet_bool(void) { return next_bool(); }
WEAK float __VERIFIER_nondet_float(void) { return next_float(); }
WEAK double __VERIFIER_nondet_double(void) { return next_double(); }

WEAK void __VERIFIER_nondet_memory(void *memory, task_ulong size) {
  for (task_ulong i = 0; i < size; i++) ((unsigned char *)memory)[i] = next_integer(1);
}

WEAK void __VERIFIER_assume(int condition) {
  if (!condition) end_run();
}

WEAK void reach_error(void) { end_run(); }
WEAK void __VERIFIER_error(void) { end_run(); }
