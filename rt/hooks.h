// The layer that instrumented code calls: the hooks at its sites, and the stand-ins for malloc and
// other functions of the C library. server/target/abi/module.h and shim/exports.h declare those.
#ifndef FIZZ_HOOKS_H
#define FIZZ_HOOKS_H

#include "endings.h"

#pragma GCC visibility push(hidden)

// hooks_heap.c
extern bool fizz_allocated_early;  // the program holds blocks from before its first run
void fizz_reserve_heap(struct state *s);
void fizz_drop_heap(struct state *s);

#pragma GCC visibility pop

#endif
