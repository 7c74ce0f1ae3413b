// Has the libraries do, before the snapshot, work that every run would otherwise repeat. The
// program cannot tell, except by the addresses of its blocks.
#include <locale.h>
#include <malloc.h>
#include <stdlib.h>

#include "reset.h"
#include "snapshot.h"

// These are not the program's own malloc, if it has one.
WEAK void *__libc_malloc(size_t size);
WEAK void __libc_free(void *block);
WEAK void *__interceptor_malloc(size_t size);
WEAK void __interceptor_free(void *block);

enum {
  // Too large for the C library's caches, so that freeing it leaves the heap empty.
  FIRST_BLOCK_BYTES = 2000,
  // A sanitizer maps memory for each class of sizes at its first use. The classes are 16 bytes or
  // an eighth apart, and larger blocks than this have none.
  LEAST_STEP = 16,
  LARGEST_CLASS_BYTES = 128 << 10,
};

static void start_heap(void) {
  if (!__libc_malloc || mallinfo2().arena) return;
  size_t *block = __libc_malloc(FIRST_BLOCK_BYTES);
  if (!block) return;
  size_t size = block[-1] & -(size_t)LEAST_STEP;
  __libc_free(block);
  block[size / sizeof size - 1] = 0;  // the header after it, where a new heap has zeros
}

static void start_sanitizer_heap(void) {
  if (!__interceptor_malloc) return;
  for (size_t size = 1; size < LARGEST_CLASS_BYTES; size += size / 8 + LEAST_STEP)
    __interceptor_free(__interceptor_malloc(size));
}

// The C library keeps the files of a locale mapped while anything uses them.
static void load_locale(struct state *s) {
  static volatile locale_t kept;  // or LeakSanitizer would report it
  if (s->setup.sets_locale) kept = newlocale(LC_ALL_MASK, "", NULL);
  (void)kept;
}

void fizz_warm_libraries(struct state *s) {
  if (fizz_sanitizer_has_heap())
    start_sanitizer_heap();
  else
    start_heap();
  load_locale(s);
}
