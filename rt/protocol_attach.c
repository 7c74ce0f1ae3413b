// Maps the region and the runtime's state, lets the program finish loading, and says hello.
#include "protocol.h"

extern WEAK const bool fizz_provides_main;

_Static_assert(offsetof(struct fizz_region, inputs) == PAGE &&
                   offsetof(struct fizz_region, guide_seal) % PAGE == 0,
               "the inputs must be whole pages");

struct state *fizz_map_state(void) {
  struct state *s = fizz_map(0, sizeof *s, MAP_SHARED);
  fizz_map_at(s, offsetof(struct state, first_seal), MAP_PRIVATE | MAP_ANONYMOUS, -1);
  s->first_seal = s->last_seal = FIZZ_SEAL;
  s->region = fizz_map(0, sizeof *s->region, MAP_PRIVATE);
  fizz_map_at(s->region, sizeof *s->region, MAP_SHARED, FIZZ_REGION_FD);
  sys_close(FIZZ_REGION_FD);
  // A program that could change the inputs after its own would have their traces misread.
  size_t start = offsetof(struct fizz_region, inputs);
  sys_mprotect(s->region->inputs, offsetof(struct fizz_region, guide_seal) - start, PROT_READ);
  s->setup = s->region->setup;
  s->input = fizz_choose_input(&s->setup);
  s->reset = fizz_choose_reset(&s->setup);
  __fizz_has_stand_ins = s->setup.counts_allocations || s->setup.may_skip_waits;
  s->heated_for.mode = UINT32_MAX;
  return s;
}

static void map_scratch(struct state *s) {
  s->values = fizz_map(0, FIZZ_MAX_BYTES * sizeof *s->values, MAP_SHARED);
  s->bytes = fizz_map(0, FIZZ_MAX_BYTES + PAGE, MAP_SHARED);
  s->blob = fizz_map(0, FIZZ_MAX_BLOB, MAP_SHARED);
  s->notes = fizz_map(0, FIZZ_MAX_NOTES, MAP_SHARED);
  if (s->setup.counts_allocations)
    s->places = fizz_map(0, FIZZ_MAX_ALLOCATIONS * sizeof *s->places, MAP_SHARED);
  s->approaches = fizz_map(0, s->slots * sizeof *s->approaches, MAP_SHARED);
  s->approached = fizz_map(0, s->slots * sizeof *s->approached, MAP_SHARED);
}

// Finishes the program's start, after its constructors.
void fizz_load_program(struct state *s) {
  if (s->input.start) s->input.start(s);
  fizz_preload_libraries(s);
  fizz_assign_slots(s);
}

static uint32_t features(const struct state *s) {
  uint32_t found = fizz_harness_features();
  if (!&fizz_provides_main) found |= FIZZ_HAS_MAIN;
  if (fizz_warned_at_start) found |= FIZZ_WARNED_AT_START;
  if (s->has_driver) found |= FIZZ_HAS_DRIVER;
  if (!single_threaded()) found |= FIZZ_HAS_THREADS;
  return found;
}

// Makes all that the supervisor and its workers share, once the number of slots is known.
void fizz_prepare_runs(struct state *s) {
  if (s->reset.open) s->reset.open(s);
  if (s->input.open) s->input.open(s);
  fizz_move_descriptor(sys_memfd_create("report"), REPORT_FD);
  map_scratch(s);
  s->region->hello = (struct fizz_hello){
      .version = FIZZ_ABI_VERSION,
      .region_bytes = sizeof *s->region,
      .pointer_bytes = sizeof(void *),
      .sites = s->sites,
      .slots = s->slots,
      .features = features(s),
      .module_flags = s->module_flags,
      .extra_pairs = s->extra_pairs,
  };
  if (!s->setup.describe) return;
  if (!s->input.call && fizz_can_snapshot()) s->region->hello.features |= FIZZ_CAN_SNAPSHOT;
  fizz_describe(s);
  fizz_describe_sanitizers(s);
}
