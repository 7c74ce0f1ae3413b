// The task's heap under libFuzzer: an arena that is dropped whole between inputs.
#pragma once

#include <malloc.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ARENA_SIZE = 1 << 30, BLOCK_HEADER = 16, PAGE = 4096, WIPE_BY_KERNEL = 1 << 20 };

static char *arena;
static size_t arena_used;

// Zeroes private memory. A large range is mostly untouched, so it is cheaper to unmap.
static void wipe(char *start, size_t size) {
  if (size < WIPE_BY_KERNEL) {
    memset(start, 0, size);
    return;
  }
  size_t head = -(uintptr_t)start % PAGE, pages = (size - head) / PAGE * PAGE;
  memset(start, 0, head);
  madvise(start + head, pages, MADV_DONTNEED);
  memset(start + head + pages, 0, size - head - pages);
}

static void create_heap(void) {
  arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) abort();
}

static void reset_heap(void) {
  wipe(arena, arena_used);
  arena_used = 0;
}

void *bench_malloc(size_t size) {
  if (size >= ARENA_SIZE) return NULL;
  size_t total = BLOCK_HEADER + (size + BLOCK_HEADER - 1) / BLOCK_HEADER * BLOCK_HEADER;
  if (total > ARENA_SIZE - arena_used) return NULL;
  char *block = arena + arena_used;
  arena_used += total;
  *(size_t *)block = size;
  return block + BLOCK_HEADER;
}

void *bench_calloc(size_t count, size_t size) {
  size_t total;
  return __builtin_mul_overflow(count, size, &total) ? NULL : bench_malloc(total);
}

void *bench_realloc(void *old, size_t size) {
  void *block = bench_malloc(size);
  if (!block || !old) return block;
  int ours = (uintptr_t)old - (uintptr_t)arena < ARENA_SIZE;
  size_t old_size = ours ? *(size_t *)((char *)old - BLOCK_HEADER) : malloc_usable_size(old);
  return memcpy(block, old, old_size < size ? old_size : size);
}

char *bench_strdup(const char *text) {
  char *copy = bench_malloc(strlen(text) + 1);
  return copy ? strcpy(copy, text) : NULL;
}

void bench_free(void *block) { (void)block; }
