// The heap of a resettable program: an arena that is dropped whole after each run. The pass sends
// malloc and its relatives here. For other programs they pass through to the C library.
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runtime.h"

enum {
  ALIGNMENT = 16,
  SMALL_CLASSES = 64,  // multiples of ALIGNMENT; the classes above are powers of two
  LIVE = 0x4c495645,
  // Up to here clearing is cheaper than giving pages back and faulting them in again.
  CLEARED_BYTES = 256 << 10,
  // The arena is accessible this far past its use. Beyond, a pointer made from input must fault, as
  // it will in a replay.
  OPEN_BYTES = 1 << 20,
  // Growing costs steps, so that the step limit also ends a run that eats memory.
  BYTES_PER_STEP = 32,
};

struct block {
  uint64_t slack;  // as with glibc, a write just past a block harms nothing
  uint32_t class, mark;
  uint8_t payload[];
};

bool fizz_allocated_early;

// A fixed place gives pointers the same values in every process.
void fizz_reserve_heap(struct state *s) {
  s->heap.capacity = sizeof(void *) == 8 ? (size_t)(32ULL << 30) : (size_t)1536 << 20;
  s->heap.base = fizz_map(0x60000000, s->heap.capacity, MAP_PRIVATE);
  s->heap.open = OPEN_BYTES;
  mprotect(s->heap.base + OPEN_BYTES, s->heap.capacity - OPEN_BYTES, PROT_NONE);
}

void fizz_drop_heap(struct state *s) {
  struct heap *heap = &s->heap;
  if (!heap->used) return;
  if (s->setup.in_process) {
    size_t dirty = heap->used + 256;  // with what an overflow may have reached
    memset(heap->base, 0, dirty < CLEARED_BYTES ? dirty : CLEARED_BYTES);
    if (dirty > CLEARED_BYTES)
      madvise(heap->base + CLEARED_BYTES, dirty - CLEARED_BYTES, MADV_DONTNEED);
    if (heap->open > OPEN_BYTES)
      mprotect(heap->base + OPEN_BYTES, heap->open - OPEN_BYTES, PROT_NONE);
  }
  heap->used = 0;
  heap->open = OPEN_BYTES;
  memset(heap->free_lists, 0, sizeof heap->free_lists);
}

static struct heap *arena(void) {
  return fizz_state && fizz_state->setup.resettable ? &fizz_state->heap : NULL;
}

static uint32_t class_of(size_t size) {
  if (size <= (size_t)SMALL_CLASSES * ALIGNMENT) return size ? (size - 1) / ALIGNMENT : 0;
  return SMALL_CLASSES + 8 * sizeof(long) - __builtin_clzl(size - 1);
}

static size_t size_of(uint32_t class) {
  return class < SMALL_CLASSES ? (size_t)(class + 1) * ALIGNMENT
                               : (size_t)1 << (class - SMALL_CLASSES);
}

// A size that no system grants fails as it would anywhere. Any other failure is the run's limit.
static bool is_possible(size_t size) { return size <= PTRDIFF_MAX && (uint64_t)size < 1ULL << 40; }

static void *refuse(size_t size) {
  if (fizz_state && is_possible(size)) fizz_end(FIZZ_OUT_OF_MEMORY, 0, 0);
  errno = ENOMEM;
  return NULL;
}

static struct block *grow(struct state *s, size_t size, uint32_t class) {
  struct heap *heap = &s->heap;
  uint64_t end = (uint64_t)heap->used + sizeof(struct block) + size_of(class);
  if (end > heap->capacity - 2 * OPEN_BYTES || heap->used + size > s->batch.max_memory) return NULL;
  if ((s->run.result.steps += size / BYTES_PER_STEP) > s->batch.max_steps)
    fizz_violate(FIZZ_STEP_LIMIT);
  if (end + PAGE > heap->open) {
    heap->open = (end / OPEN_BYTES + 2) * OPEN_BYTES;
    mprotect(heap->base, heap->open, PROT_READ | PROT_WRITE);
  }
  struct block *block = (struct block *)(heap->base + heap->used);
  heap->used = end;
  return block;
}

static void *allocate(struct heap *heap, size_t size, bool zeroed) {
  if (size > heap->capacity) return refuse(size);
  uint32_t class = class_of(size);
  struct block *block = heap->free_lists[class];
  if (block) {
    memcpy(&heap->free_lists[class], block->payload, sizeof(void *));
    memset(block->payload, 0, zeroed ? size : sizeof(void *));
  } else if (!(block = grow(fizz_state, size, class))) {
    return refuse(size);
  }
  block->class = class;
  block->mark = LIVE;
  return block->payload;
}

// Like glibc, ends the run at a pointer that is not a live block.
static struct block *block_of(struct heap *heap, void *pointer, uintptr_t caller) {
  struct block *block = (struct block *)pointer - 1;
  if ((uintptr_t)((uint8_t *)block - heap->base) >= heap->used || block->mark != LIVE ||
      block->class >= HEAP_CLASSES)
    fizz_end(FIZZ_CRASH, SIGABRT, caller);
  return block;
}

static void release(struct heap *heap, struct block *block) {
  block->mark = 0;
  memcpy(block->payload, &heap->free_lists[block->class], sizeof(void *));
  heap->free_lists[block->class] = block;
}

// scanf's %m hands out blocks of the C library, which no reset takes back.
static struct heap *arena_of(void *pointer) {
  struct heap *heap = arena();
  if (!heap || !pointer || !reads_file(fizz_state) ||
      (uintptr_t)((uint8_t *)pointer - heap->base) < heap->capacity)
    return heap;
  fizz_state->spoiled = true;
  return NULL;
}

// Holds a program with the C library's heap to the run's limits. Small blocks are paid for by the
// sites around them.
void __fizz_charge(size_t size) {
  struct state *s = fizz_state;
  if (!s) fizz_allocated_early = true;
  if (!s || !s->running || s->setup.source == FIZZ_NONDET || !is_possible(size)) return;
  if (size > s->batch.max_memory) fizz_end(FIZZ_OUT_OF_MEMORY, 0, 0);
  if (size >= PAGE && (s->run.result.steps += size / BYTES_PER_STEP) > s->batch.max_steps)
    fizz_violate(FIZZ_STEP_LIMIT);
  s->run.allocated += size;
}

static void *granted(void *pointer, size_t size) {
  if (!pointer && size && fizz_state && is_possible(size)) fizz_exhaust_memory();
  return pointer;
}

// A sanitizer follows frame pointers to note where a block came from, and should see the caller
// first. Its own hook holds it to the memory limit.
#define KEEP_FRAME() __asm__ volatile("" ::"r"(__builtin_frame_address(0)))
#define PASS_ON(call, size)                     \
  do {                                          \
    KEEP_FRAME();                               \
    if (fizz_sanitizer_has_heap()) return call; \
    return granted(call, size);                 \
  } while (0)

void *__fizz_malloc(size_t size) {
  struct heap *heap = arena();
  if (heap) return allocate(heap, size, false);
  __fizz_charge(size);
  PASS_ON(malloc(size), size);
}

void *__fizz_calloc(size_t count, size_t each) {
  struct heap *heap = arena();
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) return refuse(SIZE_MAX);
  if (heap) return allocate(heap, size, true);
  __fizz_charge(size);
  PASS_ON(calloc(count, each), size);
}

void __fizz_free(void *pointer) {
  struct heap *heap = arena_of(pointer);
  KEEP_FRAME();
  if (!heap)
    free(pointer);
  else if (pointer)
    release(heap, block_of(heap, pointer, CALLER()));
}

// A block that grows a little at a time is seldom moved, so only its growth is charged. A
// sanitizer moves it always, and must be the first to look at the pointer.
static size_t growth(void *pointer, size_t size) {
  size_t had = size >= PAGE && !fizz_sanitizer_has_heap() ? malloc_usable_size(pointer) : 0;
  return size > had ? size - had : 0;
}

void *__fizz_realloc(void *pointer, size_t size) {
  struct heap *heap = arena_of(pointer);
  if (!heap) {
    __fizz_charge(growth(pointer, size));
    PASS_ON(realloc(pointer, size), size);
  }
  if (!pointer) return allocate(heap, size, false);
  struct block *block = block_of(heap, pointer, CALLER());
  if (size && size <= size_of(block->class)) return pointer;
  void *moved = size ? allocate(heap, size, false) : NULL;
  if (moved) memcpy(moved, pointer, size_of(block->class));
  if (moved || !size) release(heap, block);
  return moved;
}

char *__fizz_strndup(const char *string, size_t most) {
  KEEP_FRAME();
  size_t size = strnlen(string, most);
  char *copy = __fizz_malloc(size + 1);
  if (!copy) return NULL;
  copy[size] = 0;
  return memcpy(copy, string, size);
}

char *__fizz_strdup(const char *string) {
  KEEP_FRAME();
  return __fizz_strndup(string, strlen(string));
}
