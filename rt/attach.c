// Maps the region and the runtime's state, lets the program finish loading, and says hello.
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

_Static_assert(offsetof(struct fizz_region, inputs) == PAGE &&
                   offsetof(struct fizz_region, guide_seal) % PAGE == 0,
               "the inputs must be whole pages");

static struct state *map_state(void) {
  struct state *s = fizz_map(0, sizeof *s, MAP_SHARED);
  fizz_map_at(s, offsetof(struct state, first_seal), MAP_PRIVATE | MAP_ANONYMOUS, -1);
  s->first_seal = s->last_seal = FIZZ_SEAL;
  s->region = fizz_map(0, sizeof *s->region, MAP_PRIVATE);
  fizz_map_at(s->region, sizeof *s->region, MAP_SHARED, REGION_FD);
  close(REGION_FD);
  // A program that could change the inputs after its own would have their traces misread.
  size_t start = offsetof(struct fizz_region, inputs);
  mprotect(s->region->inputs, offsetof(struct fizz_region, guide_seal) - start, PROT_READ);
  s->setup = s->region->setup;
  s->heated_for.mode = UINT32_MAX;
  return s;
}

static void map_scratch(struct state *s) {
  s->values = fizz_map(0, FIZZ_MAX_BYTES * sizeof *s->values, MAP_SHARED);
  s->bytes = fizz_map(0, FIZZ_MAX_BYTES + PAGE, MAP_SHARED);
  s->blob = fizz_map(0, FIZZ_MAX_BLOB, MAP_SHARED);
  s->approaches = fizz_map(0, s->slots * sizeof *s->approaches, MAP_SHARED);
  s->approached = fizz_map(0, s->slots * sizeof *s->approached, MAP_SHARED);
  s->touched = fizz_map(0, (s->slots / CHUNK + 4) * sizeof *s->touched, MAP_PRIVATE);
}

struct state *fizz_attach(int *argc, char ***argv) {
  struct state *s = map_state();
  if (s->setup.resettable) fizz_reserve_heap(s);
  if (s->setup.source == FIZZ_HARNESS && !s->setup.initialize_late)
    fizz_initialize_harness(argc, argv);
  fizz_preload_libraries(s);
  if (reads_file(s)) fizz_open_input(s);
  fizz_assign_slots(s);
  map_scratch(s);
  s->region->hello = (struct fizz_hello){
      .version = FIZZ_ABI_VERSION,
      .region_bytes = sizeof *s->region,
      .pointer_bytes = sizeof(void *),
      .sites = s->sites,
      .slots = s->slots,
      .features = fizz_harness_features() | (single_threaded() ? 0 : FIZZ_HAS_THREADS) |
                  (fizz_sanitized() ? FIZZ_HAS_SANITIZER : 0),
  };
  if (s->setup.describe) fizz_describe(s);
  return s;
}
