// The runtime's own memory, which never comes from the program's heap.
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

void fizz_fail(const char *what) {
  perror(what);
  _exit(2);
}

void *fizz_map(uintptr_t hint, size_t size, int sharing) {
  void *memory = mmap((void *)hint, size + 1, PROT_READ | PROT_WRITE,
                      sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) fizz_fail("fizz runtime: cannot map memory");
  return memory;
}
