// What instrumented code calls, in the runtime and in the shim alike.
#ifndef FIZZ_PROBES_H
#define FIZZ_PROBES_H

#include "exports.h"

#ifdef __i386__
#define IN_REGISTERS __attribute__((regparm(3)))
#define CALL_HOOK(name) "jmp fizz_on_" #name "\n"
#else
#define IN_REGISTERS
// LLVM's preserve_most convention. The ninth push aligns the stack.
#define CALL_HOOK(name)                                                                      \
  ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11; push %\\r; .cfi_adjust_cfa_offset 8; " \
  ".endr\n"                                                                                  \
  "call fizz_on_" #name                                                                      \
  "\n"                                                                                       \
  ".irp r, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax; pop %\\r; .cfi_adjust_cfa_offset -8; " \
  ".endr\n"                                                                                  \
  "ret\n"
#endif

#define ENTRY(name, ...) \
  __asm__(".pushsection .text; .p2align 4\n" \
          ".globl __fizz_" #name "; .hidden __fizz_" #name "; .type __fizz_" #name ", @function\n" \
          "__fizz_" #name ": .cfi_startproc\n" CALL_HOOK(name) ".cfi_endproc\n" \
          ".size __fizz_" #name ", . - __fizz_" #name "; .popsection");
FIZZ_HOOKS(ENTRY)

// The including file defines this. It returns the counter.
static IN_REGISTERS __attribute__((noinline)) uint8_t *report_probe(uint8_t *counter, uint32_t left,
                                                                    uint32_t right);

// Unoptimised code calls a probe at each comparison of 32 bits or fewer.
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
