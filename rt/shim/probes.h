// What plain code calls at a comparison of 32 bits or fewer, in the runtime and in the shim alike.
#ifndef FIZZ_PROBES_H
#define FIZZ_PROBES_H

#include "server/target/abi/module.h"

#ifdef __i386__
#define IN_REGISTERS __attribute__((regparm(3)))
#else
#define IN_REGISTERS
#endif

// The including file defines this. It returns the counter.
static IN_REGISTERS __attribute__((noinline)) uint8_t *report_probe(uint8_t *counter, uint32_t left,
                                                                    uint32_t right);

// Pairs are aligned, so the low bit of the returned counter is the outcome.
#define PROBE(name, T, relation)                                                           \
  IN_REGISTERS uint8_t *__fizz_probe_##name(uint8_t *pair, T left, T right) {              \
    uint8_t *counter = pair + (left relation right);                                       \
    return __builtin_expect(++*counter & FIZZ_HOT, 0) ? report_probe(counter, left, right) \
                                                      : counter;                           \
  }
PROBE(eq, uint32_t, ==)
PROBE(ne, uint32_t, !=)
PROBE(ult, uint32_t, <)
PROBE(ule, uint32_t, <=)
PROBE(ugt, uint32_t, >)
PROBE(uge, uint32_t, >=)
PROBE(slt, int32_t, <)
PROBE(sle, int32_t, <=)
PROBE(sgt, int32_t, >)
PROBE(sge, int32_t, >=)

#endif
