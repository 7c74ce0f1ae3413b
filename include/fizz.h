/* The functions by which a program asks fizz for its input. fizz's runtime defines them, and so
 * does a test from `fizz export`. Their names are those of Test-Comp. */
#ifndef FIZZ_H
#define FIZZ_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
bool __VERIFIER_nondet_bool(void);
#else
_Bool __VERIFIER_nondet_bool(void);
#endif

/* Each returns any value of its type. Keep two calls out of one expression: C does not say which
 * comes first, so another compiler may swap their values. */
char __VERIFIER_nondet_char(void);
unsigned char __VERIFIER_nondet_uchar(void);
short __VERIFIER_nondet_short(void);
unsigned short __VERIFIER_nondet_ushort(void);
int __VERIFIER_nondet_int(void);
unsigned __VERIFIER_nondet_uint(void);
long __VERIFIER_nondet_long(void);
unsigned long __VERIFIER_nondet_ulong(void);
long long __VERIFIER_nondet_longlong(void);
unsigned long long __VERIFIER_nondet_ulonglong(void);
size_t __VERIFIER_nondet_size_t(void);
float __VERIFIER_nondet_float(void);
double __VERIFIER_nondet_double(void);
#ifdef __SIZEOF_INT128__
__extension__ __int128 __VERIFIER_nondet_int128(void);
__extension__ unsigned __int128 __VERIFIER_nondet_uint128(void);
#endif

/* Fills so many bytes. */
void __VERIFIER_nondet_memory(void *memory, size_t size);

/* Ends the run, without a finding, unless the condition holds. */
void __VERIFIER_assume(int condition);

#ifdef __cplusplus
}
#endif

#endif
