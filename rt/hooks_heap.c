// The pass sends malloc and its relatives here. If the kind of reset has an arena, they allocate
// from it, and it is dropped whole after each run. Otherwise they pass through to the C library.
#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "hooks.h"

enum {
  ALIGNMENT = 16,
  SMALL_CLASSES = 64,  // multiples of ALIGNMENT; the classes above are powers of two
  LARGEST_CLASS = SMALL_CLASSES + 8 * sizeof(size_t),
  LIVE = 0x4c495645,
  FREED = 0x46524545,
  CANARY = 0x5ca9a21d,
  // Up to here clearing is cheaper than giving pages back and faulting them in again.
  CLEARED_BYTES = 256 << 10,
  // The arena is accessible this far past its use. Beyond, a pointer made from input must fault, as
  // it will in a replay.
  OPEN_BYTES = 1 << 20,
  // Growing costs steps, so that the step limit also ends a run that eats memory.
  BYTES_PER_STEP = 32,
};

struct block {
  uint64_t usable;  // the bytes that glibc would give; a canary stands where its next header would
  uint32_t class, mark;
  uint8_t payload[];
};

bool fizz_allocated_early;

// A fixed place gives pointers the same values in every process.
void fizz_reserve_heap(struct state *s) {
  s->heap.capacity = sizeof(void *) == 8 ? (size_t)(32ULL << 30) : (size_t)1536 << 20;
  struct rlimit64 limit;
  sys_prlimit(RLIMIT_AS, NULL, &limit);
  while (s->heap.capacity > limit.rlim_cur / 2) s->heap.capacity /= 2;
  s->heap.base = fizz_map(0x60000000, s->heap.capacity, MAP_PRIVATE);
  s->heap.open = OPEN_BYTES;
  sys_mprotect(s->heap.base + OPEN_BYTES, s->heap.capacity - OPEN_BYTES, PROT_NONE);
}

static struct heap *arena(void) {
  return fizz_state && fizz_state->reset.has_arena ? &fizz_state->heap : NULL;
}

static uint32_t class_of(size_t size) {
  if (size <= (size_t)SMALL_CLASSES * ALIGNMENT) return size ? (size - 1) / ALIGNMENT : 0;
  return SMALL_CLASSES + 8 * sizeof(long) - __builtin_clzl(size - 1);
}

static size_t size_of(uint32_t class) {
  return class < SMALL_CLASSES ? (size_t)(class + 1) * ALIGNMENT
                               : (size_t)1 << (class - SMALL_CLASSES);
}

static size_t usable_size(size_t size) {
  const size_t header = sizeof(size_t), least = 3 * header;
  size_t usable = (size + header + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT - header;
  return usable < least ? least : usable;
}

static uint32_t *canary_of(struct block *block) {
  return (uint32_t *)(block->payload + block->usable);
}

static bool is_whole(const struct heap *heap, struct block *block) {
  if (block->class >= LARGEST_CLASS ||
      size_of(block->class) > (size_t)(heap->base + heap->used - block->payload))
    return false;
  if (block->mark != LIVE) return block->mark == FREED;
  return block->usable <= size_of(block->class) - sizeof(uint32_t) && *canary_of(block) == CANARY;
}

// glibc may notice a write past a block that the arena survives. Such a run must meet the judge.
static void check_blocks(struct state *s) {
  const struct heap *heap = &s->heap;
  for (uint8_t *at = heap->base; at < heap->base + heap->used;) {
    struct block *block = (struct block *)at;
    if (!is_whole(heap, block)) {
      s->run.result.flags |= FIZZ_HEAP_DAMAGED;
      return;
    }
    at = block->payload + size_of(block->class);
  }
}

void fizz_drop_heap(struct state *s) {
  struct heap *heap = &s->heap;
  check_blocks(s);
  if (s->reset.reuses_worker) {
    size_t dirty = heap->used + 256;  // with what an overflow may have reached
    memset(heap->base, 0, dirty < CLEARED_BYTES ? dirty : CLEARED_BYTES);
    if (dirty > CLEARED_BYTES) sys_drop_pages(heap->base + CLEARED_BYTES, dirty - CLEARED_BYTES);
    if (heap->open > OPEN_BYTES)
      sys_mprotect(heap->base + OPEN_BYTES, heap->open - OPEN_BYTES, PROT_NONE);
  }
  heap->used = 0;
  heap->open = OPEN_BYTES;
  memset(heap->free_lists, 0, sizeof heap->free_lists);
}

// A size that no system grants fails as it would anywhere. Any other failure is the run's limit.
static bool is_possible(size_t size) { return size <= PTRDIFF_MAX && (uint64_t)size < 1ULL << 40; }

static void *refuse(size_t size, uintptr_t caller) {
  if (is_possible(size)) fizz_end(FIZZ_OUT_OF_MEMORY, 0, caller);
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
    sys_mprotect(heap->base, heap->open, PROT_READ | PROT_WRITE);
  }
  struct block *block = (struct block *)(heap->base + heap->used);
  heap->used = end;
  return block;
}

static void *hand_out(struct block *block, size_t size) {
  block->usable = usable_size(size);
  *canary_of(block) = CANARY;
  return block->payload;
}

static uint32_t class_for(size_t size) { return class_of(usable_size(size) + sizeof(uint32_t)); }

static void *allocate(struct heap *heap, size_t size, bool zeroed, uintptr_t caller) {
  if (size > heap->capacity) return refuse(size, caller);
  uint32_t class = class_for(size);
  struct block *block = heap->free_lists[class];
  if (block) {
    memcpy(&heap->free_lists[class], block->payload, sizeof(void *));
    memset(block->payload, 0, zeroed ? size : sizeof(void *));
  } else if (!(block = grow(fizz_state, size, class))) {
    return refuse(size, caller);
  }
  block->class = class;
  block->mark = LIVE;
  return hand_out(block, size);
}

// Like glibc, ends the run at a pointer that is not a live block. The canary is taken away, since
// the block may get another size.
static struct block *take_back(struct heap *heap, void *pointer, uintptr_t caller) {
  struct block *block = (struct block *)pointer - 1;
  if ((uintptr_t)((uint8_t *)block - heap->base) >= heap->used || block->mark != LIVE ||
      block->class >= LARGEST_CLASS)
    fizz_end(FIZZ_CRASH, SIGABRT, caller);
  if (is_whole(heap, block))
    *canary_of(block) = 0;
  else
    fizz_state->run.result.flags |= FIZZ_HEAP_DAMAGED;
  return block;
}

static void release(struct heap *heap, struct block *block) {
  block->mark = FREED;
  memcpy(block->payload, &heap->free_lists[block->class], sizeof(void *));
  heap->free_lists[block->class] = block;
}

// scanf's %m hands out blocks of the C library, which no reset takes back.
static struct heap *arena_of(void *pointer) {
  struct heap *heap = arena();
  if (!heap || !pointer || !(fizz_state->module_flags & FIZZ_USES_SCANF) ||
      (uintptr_t)((uint8_t *)pointer - heap->base) < heap->capacity)
    return heap;
  fizz_state->must_exit = true;
  return NULL;
}

// Holds a program with the C library's heap to the run's limits. Small blocks are paid for by the
// sites around them. When an input is judged, a sanitizer is left to report a size that is too
// large.
static void charge(size_t size, uintptr_t caller) {
  struct state *s = fizz_state;
  if (!s) fizz_allocated_early = true;
  if (!s || !s->running || !s->input.untyped || !is_possible(size)) return;
  if (is_too_large(s, size)) {
    if (s->setup.judge && fizz_sanitizer_has_heap()) return;
    fizz_end(FIZZ_OUT_OF_MEMORY, 0, caller);
  }
  if (size >= PAGE && (s->run.result.steps += size / BYTES_PER_STEP) > s->batch.max_steps)
    fizz_violate(FIZZ_STEP_LIMIT);
  s->run.allocated += size;
}

// Comes before each call of C++'s operator new.
void __fizz_charge(size_t size) {
  if (must_fail(size)) fizz_fail_new();
  charge(size, CALLER());
}

// A program's own malloc may refuse for reasons of its own, and then leaves errno alone.
static void *granted(void *pointer, size_t size, uintptr_t caller) {
  if (!pointer && size && fizz_state && is_possible(size) && errno == ENOMEM)
    fizz_exhaust_memory(caller);
  return pointer;
}

// A sanitizer follows frame pointers to note where a block came from, and should see the caller
// first. Its own hook holds it to the memory limit.
#define KEEP_FRAME() __asm__ volatile("" ::"r"(__builtin_frame_address(0)))
#define PASS_ON(call, size)                     \
  do {                                          \
    KEEP_FRAME();                               \
    if (fizz_sanitizer_has_heap()) return call; \
    return granted(call, size, CALLER());       \
  } while (0)

void *__fizz_malloc(size_t size) {
  if (must_fail(size)) return NULL;
  struct heap *heap = arena();
  if (heap) return allocate(heap, size, false, CALLER());
  charge(size, CALLER());
  PASS_ON(malloc(size), size);
}

void *__fizz_calloc(size_t count, size_t each) {
  struct heap *heap = arena();
  size_t size;
  if (__builtin_mul_overflow(count, each, &size)) size = SIZE_MAX;
  if (must_fail(size)) return NULL;
  if (heap) return allocate(heap, size, true, CALLER());
  charge(size, CALLER());
  PASS_ON(calloc(count, each), size);
}

void __fizz_free(void *pointer) {
  struct heap *heap = arena_of(pointer);
  KEEP_FRAME();
  if (!heap)
    free(pointer);
  else if (pointer)
    release(heap, take_back(heap, pointer, CALLER()));
}

// A block that grows a little at a time is seldom moved, so only its growth is charged. A
// sanitizer moves it always, and must be the first to look at the pointer.
static size_t growth(void *pointer, size_t size) {
  size_t had = size >= PAGE && !fizz_sanitizer_has_heap() ? malloc_usable_size(pointer) : 0;
  return size > had ? size - had : 0;
}

void *__fizz_realloc(void *pointer, size_t size) {
  if (must_fail(size)) return NULL;
  struct heap *heap = arena_of(pointer);
  if (!heap) {
    charge(growth(pointer, size), CALLER());
    PASS_ON(realloc(pointer, size), size);
  }
  if (!pointer) return allocate(heap, size, false, CALLER());
  if (!is_possible(size)) return refuse(size, CALLER());
  struct block *block = take_back(heap, pointer, CALLER());
  if (size && class_for(size) <= block->class) return hand_out(block, size);
  block->mark = FREED;  // in case the run ends in the allocation
  void *moved = size ? allocate(heap, size, false, CALLER()) : NULL;
  if (moved) memcpy(moved, pointer, size < size_of(block->class) ? size : size_of(block->class));
  release(heap, block);
  return moved;
}

char *__fizz_strndup(const char *string, size_t most) {
  struct heap *heap = arena();
  size_t size = strnlen(string, most);
  if (must_fail(size + 1)) return NULL;
  if (!heap) {
    charge(size + 1, CALLER());
    PASS_ON(strndup(string, most), size + 1);
  }
  char *copy = allocate(heap, size + 1, false, CALLER());
  copy[size] = 0;
  return memcpy(copy, string, size);
}

char *__fizz_strdup(const char *string) {
  size_t size = strlen(string) + 1;
  if (arena()) return __fizz_strndup(string, size);
  if (must_fail(size)) return NULL;
  charge(size, CALLER());
  PASS_ON(strdup(string), size);
}
