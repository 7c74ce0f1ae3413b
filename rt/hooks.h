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

// hooks_failures.c
bool fizz_count_allocation(void);
void fizz_note_allocations(struct state *s);

// hooks_waits.c
void *fizz_stand_in_for_wait(void *callee, enum fizz_call call);

#pragma GCC visibility pop

// Whether the search wants this allocation to fail. If so, errno is set.
INLINE bool must_fail(size_t size) {
  return UNLIKELY(__fizz_has_stand_ins) && size && fizz_count_allocation();
}

#endif
