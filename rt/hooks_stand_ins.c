// Chooses the function for a call of enum fizz_call; see plugin/standins.cpp.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "hooks.h"

// Weak, so that a static program with an allocator of its own does not get the C library's too.
#pragma weak aligned_alloc
#pragma weak memalign

static void *return_null(void) { return NULL; }
static int return_no_memory(void) { return ENOMEM; }
static int return_minus_one(void) { return -1; }

static bool is_allocator(const void *callee) {
  return callee == malloc || callee == calloc || callee == realloc || callee == strdup ||
         callee == strndup || callee == aligned_alloc || callee == memalign;
}

void *__fizz_stand_in(void *callee, uint32_t call, uint32_t empty) {
  switch (call) {
    case FIZZ_CALL_UNKNOWN:
      return callee && is_allocator(callee) && must_fail(!empty) ? (void *)return_null : callee;
    case FIZZ_CALL_ALLOCATOR:
      return must_fail(!empty) ? (void *)return_null : callee;
    case FIZZ_CALL_POSIX_MEMALIGN:
      return must_fail(!empty) ? (void *)return_no_memory : callee;
    case FIZZ_CALL_ASPRINTF:
      return must_fail(1) ? (void *)return_minus_one : callee;
    default:
      return fizz_stand_in_for_wait(callee, call);
  }
}
