// The layer that numbers the program's sites, and reads the counters that a run leaves.
#ifndef FIZZ_COUNTERS_H
#define FIZZ_COUNTERS_H

#include "base.h"

#pragma GCC visibility push(hidden)

// counters_modules.c
void fizz_map_slots(struct state *s);
void fizz_assign_slots(struct state *s);
void fizz_describe(struct state *s);
void fizz_count(struct state *s, bool counting);
bool fizz_is_instrumented(const struct object *object);

// counters_lines.c
void fizz_wake_line(struct state *s, uint32_t line);
void fizz_list_awake_lines(struct state *s);
void fizz_age_lines(struct state *s);
void fizz_heat(struct state *s);
void fizz_reheat(struct state *s);
void fizz_reset_counters(struct state *s);

// counters_extra.c
void fizz_register_extra_counters(struct state *s);
void fizz_clear_extra_counters(void);
void fizz_collect_extra_counters(struct state *s);

// counters.c
bool fizz_has_avx2(void);
bool fizz_covers_news(struct state *s);
void fizz_scan(struct state *s);
bool fizz_passes_new_slot(const struct state *s);
bool fizz_passes_required(const struct state *s);
uint32_t *fizz_list_hits(struct state *s, uint32_t *to);
void fizz_clear_counts(struct state *s);

#pragma GCC visibility pop

INLINE bool is_rehearsal(const struct state *s) { return s->batch.lenient | s->batch.loop; }

INLINE bool is_asleep(const struct state *s, uintptr_t slot) {
  return s->line_states[slot / LINE] == LINE_ASLEEP;
}

// A count is read after the run only if its line is awake.
INLINE void wake_slot(struct state *s, uintptr_t slot) {
  if (UNLIKELY(is_asleep(s, slot))) fizz_wake_line(s, slot / LINE);
}

// Whether the batch wants the operands of a slot.
INLINE bool wants_slot(const struct state *s, uint32_t slot) {
  if (s->batch.mode == FIZZ_FOCUS) return s->pair_sites[slot / 2] == s->batch.site;
  return s->batch.mode == FIZZ_TRACE ||
         (s->batch.watch && s->region->watch[slot] >= s->batch.watch);
}

// These two take the pair of a site with FIZZ_SITE_DISPATCHED.
INLINE uint32_t first_case(const struct state *s, uint32_t pair) {
  return pair + 1 - s->case_numbers[pair];
}

INLINE bool is_last_case(const struct state *s, uint32_t pair) {
  return s->case_numbers[pair + 1] <= 1;
}

#endif
