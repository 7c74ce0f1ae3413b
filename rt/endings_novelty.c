// Decides whether the server should hear of a run because of how it ended.
#include "endings.h"

enum {
  // A judge's run costs about a thousand of a search's, so judging these adds a quarter at most.
  FIRST_DAMAGED_HEAPS = 64,
  DAMAGE_INTERVAL = 4096,
  // Under FIZZ_MANY_CUTS. A run that is cut short is long already, so few are needed to fill a
  // core.
  CUT_INTERVAL = 16,
  // A recursion through pointers has contexts without end.
  MOST_NOVEL_CONTEXTS = 1024,
};

// An ending after a cut may be the cut's doing, so it must not hide the same one without.
static uint32_t hash_ending(const struct fizz_result *result) {
  uint32_t how = result->status << 24 | (result->flags & FIZZ_AFTER_CUT) << 16 |
                 result->ending << 8 | result->signal;
  return mix(mix(result->address + mix(result->address >> 32)) + how);
}

// A helper that aborts for its callers does so in one place, but in a context for each.
static uint32_t hash_context(const struct state *s) {
  return mix(hash_ending(&s->run.result) + s->run.context);
}

static bool looks_at_context(const struct state *s) {
  return s->run.context && s->novel_contexts < MOST_NOVEL_CONTEXTS;
}

static bool was_seen(const struct state *s, uint32_t hash) {
  return s->region->endings[(hash >> 3) % FIZZ_ENDING_BYTES] >> (hash & 7) & 1;
}

// Whether the run, which has its ending and its place, will be novel.
bool fizz_ending_is_news(struct state *s) {
  if (is_rehearsal(s)) return false;
  return !was_seen(s, hash_ending(&s->run.result)) ||
         (looks_at_context(s) && !was_seen(s, hash_context(s))) || s->run.result.approaches ||
         fizz_covers_news(s);
}

// Whether the C library notices damage to its heap depends on what was written. So the server
// hears of many such runs, but of ever fewer.
static bool samples_damage(struct state *s) {
  uint32_t count = ++s->damaged_heaps;
  return count <= FIRST_DAMAGED_HEAPS || is_power_of_two(count) || count % DAMAGE_INTERVAL == 0;
}

// An endless run covers no more than a long one in the same loop. Only a full run tells them apart.
static bool samples_cut(struct state *s) {
  if (s->run.result.limit != FIZZ_STEP_LIMIT || s->setup.wants_cuts == FIZZ_NO_CUTS) return false;
  uint32_t count = ++s->cuts[s->run.result.address % CUT_PLACES];
  return is_power_of_two(count) ||
         (s->setup.wants_cuts == FIZZ_MANY_CUTS && count % CUT_INTERVAL == 0);
}

// Remembers the ending as seen.
bool fizz_ending_is_novel(struct state *s) {
  const struct fizz_result *result = &s->run.result;
  if (UNLIKELY(result->flags & FIZZ_HEAP_DAMAGED) && samples_damage(s)) return true;
  bool wanted_exit = result->flags & FIZZ_EXITED && is_wanted_exit(s, result->status);
  if (result->ending == FIZZ_NORMAL && !wanted_exit) return false;
  if (result->ending == FIZZ_VIOLATION) return samples_cut(s);
  // The server wants every timeout, because it costs so much.
  if (result->ending == FIZZ_TIMEOUT) return true;
  uint8_t *seen = s->region->endings;
  bool new_context = looks_at_context(s) && first_sight(seen, FIZZ_ENDING_BYTES, hash_context(s));
  s->novel_contexts += new_context;
  return first_sight(seen, FIZZ_ENDING_BYTES, hash_ending(result)) || new_context;
}
