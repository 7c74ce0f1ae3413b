// What the runtime's files share. The runtime does no floating-point arithmetic, so that it cannot
// disturb the program's rounding mode or exception flags.
#ifndef FIZZ_RUNTIME_H
#define FIZZ_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "server/abi/region.h"

#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#define INLINE static inline __attribute__((always_inline))
#define WEAK __attribute__((weak))
#define CALLER() ((uintptr_t)__builtin_return_address(0))

enum { PAGE = 4096, DEPTH_MASK = (1 << FIZZ_DEPTH_BITS) - 1, HEAP_CLASSES = 128, CHUNK = 16 };

enum { ECHO_ORIGINS = 512, ECHO_CHOICES = 8 };

// Sixteen neighbouring slots, some of which the run passed.
struct touched_chunk {
  uint8_t classes[CHUNK];
  uint32_t first_slot;
};

// What one run has done so far. Zeroed before each.
struct run {
  struct fizz_result result;
  const uint8_t *input;
  uint32_t input_size;
  uint32_t random, spread, zero_share;
  uint32_t echoes_known, echoes_end;  // how many values `echoes` has seen, and their bytes
  uint32_t states_noted;
  struct fizz_record *records;
  uint64_t allocated;  // bytes, from the C library
  bool ended;          // result.ending is final
};

// Where this run has read some values of one origin.
struct echo {
  uint32_t run, tag, count;
  uint32_t offsets[ECHO_CHOICES];
};

struct heap {
  uint8_t *base;
  size_t capacity, used, open;
  void *free_lists[HEAP_CLASSES];
};

// All that the runtime changes. It is mapped shared, away from the program's data: a reset leaves
// it alone, and the supervisor can finish the report of a run whose process was killed.
struct state {
  uint8_t *counters;
  uint32_t slots, sites;
  struct run run;
  struct fizz_batch batch;
  struct fizz_progress progress;
  struct fizz_setup setup;
  struct fizz_region *region;

  // Indexed by slot / 2.
  uint32_t *pair_sites;
  struct fizz_site *pair_kinds;
  struct fizz_variable *variables;
  uint32_t variable_count, module_flags;

  // Scratch for the run's report.
  uint32_t *values, *approaches;
  uint32_t *approached;  // by slot: 1 + the bytes read when it came closest in this run, or 0
  uint8_t *bytes, *blob;
  struct touched_chunk *touched;
  uint32_t touched_count;

  struct echo echoes[ECHO_ORIGINS];
  struct heap heap;
  struct fizz_batch heated_for;
  uint32_t library_crashes;
  uint8_t *idle_counters;
  // Since a run of this process was first cut short: what may have leaked, and the steps taken.
  uint64_t leaked, steps_since_cut;
  volatile uint32_t runs;
  volatile bool running, batch_open, finished, spoiled;
  void *leave[5];
};

#pragma GCC visibility push(hidden)

// NULL while the program runs on its own, and before main.
extern struct state *fizz_state;

// memory.c
void *fizz_map(uintptr_t hint, size_t size, int sharing);
_Noreturn void fizz_fail(const char *what);

// modules.c
void fizz_assign_slots(struct state *s);
void fizz_describe(struct state *s);
void fizz_count(struct state *s, bool counting);

// counters.c
void fizz_heat(struct state *s);
void fizz_reheat(struct state *s);
void fizz_scan(struct state *s);

// states.c
void fizz_note_state(struct state *s);

// padding.c
uint64_t fizz_pad(struct state *s, uint32_t tag);

// harness.c
uint32_t fizz_harness_features(void);
void fizz_initialize_harness(int *argc, char ***argv);
uint8_t *fizz_exact_copy(const uint8_t *data, size_t size);
void fizz_run_harness(struct state *s);

// input.c
void fizz_open_input(struct state *s);
void fizz_write_input(struct state *s);
bool fizz_input_unread(const struct state *s);

// run.c
struct fizz_input fizz_input_at(const struct state *s, uint32_t index);
void fizz_begin_run(struct state *s);
void fizz_finish_run(struct state *s);

// endings.c
void fizz_catch_signals(void);
void fizz_set_ending(struct state *s, enum fizz_ending ending, int signal, uintptr_t address);
_Noreturn void fizz_end(enum fizz_ending ending, int signal, uintptr_t address);
_Noreturn void fizz_violate(enum fizz_limit limit);

// reset.c
void fizz_snapshot(void);
void fizz_restore(struct state *s);
bool fizz_first_write(uintptr_t address);

// heap.c
void fizz_reserve_heap(struct state *s);
void fizz_drop_heap(struct state *s);

// supervise.c
void fizz_prepare_supervisor(void);
pid_t fizz_fork(void);
void fizz_supervise(struct state *s, pid_t child);

#pragma GCC visibility pop

INLINE uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

INLINE uint32_t run_seed(const struct state *s) {
  return mix(s->batch.seed ^ s->batch.seed >> 32) + mix(s->batch.first_index + s->run.result.index);
}

INLINE bool reads_file(const struct state *s) { return s->setup.source >= FIZZ_STDIN; }

// Sets the hash's bit in a table of that many bytes, and says whether it was clear.
INLINE bool first_sight(uint8_t *table, uint32_t size, uint32_t hash) {
  uint8_t *byte = &table[(hash >> 3) % size], bit = 1 << (hash & 7);
  if (*byte & bit) return false;
  *byte |= bit;
  return true;
}

#endif
