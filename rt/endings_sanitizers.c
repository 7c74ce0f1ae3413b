// Ends a run at a sanitizer's report, and holds a sanitizer's heap to the memory limit.
#include "endings.h"

WEAK void __sanitizer_set_death_callback(void (*callback)(void));
WEAK int __sanitizer_install_malloc_and_free_hooks(void (*)(const void *, size_t),
                                                   void (*)(const void *));
WEAK size_t __sanitizer_get_current_allocated_bytes(void);

// Asking for the heap's size takes a lock, so it is done only once in this many allocated bytes.
enum { BYTES_PER_QUESTION = 1 << 20 };

static void on_death(void) {
  struct state *s = fizz_state;
  if (!s || !s->running) return;
  if (!s->untimed) fizz_end(FIZZ_SANITIZED, 0, 0);
  // A leak check has itself failed, as it does where ptrace is forbidden.
  s->cannot_check_leaks = s->run.ended = true;
  sys_exit(0);
}

// LeakSanitizer alone does not count its heap, but has no shadow among its resident pages either.
static uint64_t heap_bytes(void) {
  uint64_t counted = __sanitizer_get_current_allocated_bytes();
  return counted ? counted : fizz_read_number("/proc/self/statm", 2) * PAGE;
}

static uint32_t hash_block(const void *block) { return mix((uintptr_t)block >> 3); }

// An atomic addition waits for all that the allocator has just stored, so it is only for threads.
static void add_to_balance(struct state *s, uint32_t amount) {
  if (single_threaded())
    s->run.balance += amount;
  else
    __atomic_fetch_add(&s->run.balance, amount, __ATOMIC_RELAXED);
}

// The state, while the program's constructors run.
static struct state *constructing;

static void on_malloc(const void *block, size_t size) {
  struct state *s = fizz_state;
  if (constructing) fizz_note_allocation(constructing, block);
  if (!s || !s->running || s->untimed) return;
  add_to_balance(s, hash_block(block));
  fizz_note_allocation(s, block);
  if (is_too_large(s, size)) fizz_exhaust_memory(0);
  s->unasked_bytes += size;
  if (s->unasked_bytes < BYTES_PER_QUESTION) return;
  s->unasked_bytes = 0;
  if (heap_bytes() > s->data_bytes + s->batch.max_memory) fizz_exhaust_memory(0);
}

static void on_free(const void *block) {
  struct state *s = fizz_state;
  if (s && s->running) add_to_balance(s, -hash_block(block));
}

// This begins before the constructors, because a run can also leak a block of theirs.
void fizz_watch_heap(struct state *s) {
  if (!fizz_sanitizer_has_heap()) return;
  fizz_map_survivors(s);
  constructing = s;
  __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}

// What a harness allocates from here to its first run is no leak, even if a run drops it.
void fizz_end_construction(struct state *s) {
  constructing = NULL;
  fizz_update_survivors(s);
  s->run.allocations = 0;
}

void fizz_watch_sanitizers(struct state *s) {
  if (!__sanitizer_set_death_callback) return;
  __sanitizer_set_death_callback(on_death);
  if (fizz_sanitizer_has_heap()) s->data_bytes = heap_bytes();
}
