// Decides which slots are hot, and keeps a list of the lines of counters that runs are using.
//
// A line is asleep or awake. All slots of a sleeping line are hot, so a run cannot count there
// without calling a hook, which wakes the line. Only awake lines are read after a run. So a run
// costs nothing for code that is not in use, and the program's code needs no extra instruction.
#include <emmintrin.h>
#include <string.h>

#include "counters.h"

// Waking a line costs about as much as reading it this many times. So a line that this many runs
// in a row have not used is put to sleep.
enum { RUNS_TO_SLEEP = 64 };

static bool same_heat(const struct fizz_batch *a, const struct fizz_batch *b) {
  if (a->mode != b->mode) return false;
  if (a->mode == FIZZ_SCREEN) return a->watch == b->watch && a->guide_version == b->guide_version;
  return a->mode == FIZZ_TRACE || a->site == b->site;
}

// The code counts only the case that a switch takes. So that slot must be hot whenever the batch
// wants to hear from one of the tests that lead to it.
static bool is_hot_case(const struct state *s, uint32_t slot) {
  uint32_t pair = slot / 2, number = s->case_numbers[pair];
  if (s->batch.mode == FIZZ_FOCUS) return s->pair_sites[pair] - s->batch.site < number;
  if (!s->batch.watch) return false;
  // A label has one value, so only its first run can come closer to the labels before it.
  if (slot & 1) return !s->region->seen[slot];
  if (!is_last_case(s, pair)) return false;
  for (uint32_t i = 0; i < number; i++)
    if (wants_slot(s, slot - 2 * i)) return true;
  return false;
}

static void watched_heat(const struct state *s, uint32_t first, uint8_t *heat) {
  __m128i least = _mm_set1_epi8((char)s->batch.watch);
  __m128i hot = _mm_set1_epi8((char)(s->batch.watch ? FIZZ_HOT : 0));
  for (uint32_t i = 0; i < LINE; i += sizeof(__m128i)) {
    __m128i watch = _mm_loadu_si128((const __m128i *)(s->region->watch + first + i));
    __m128i watched = _mm_cmpeq_epi8(_mm_max_epu8(watch, least), watch);
    _mm_storeu_si128((__m128i *)(heat + i), _mm_and_si128(watched, hot));
  }
}

INLINE void make_all_hot(uint8_t *line) {
  for (uint32_t i = 0; i < LINE; i += sizeof(__m128i))
    _mm_storeu_si128((__m128i *)(line + i), _mm_set1_epi8((char)FIZZ_HOT));
}

// Fills `heat` with what the line's counters hold at the start of a run.
static void find_heat(const struct state *s, uint32_t line, uint8_t *heat) {
  uint32_t first = line * LINE;
  if (s->batch.mode == FIZZ_TRACE) {
    make_all_hot(heat);
    return;
  }
  if (s->batch.mode == FIZZ_SCREEN) watched_heat(s, first, heat);
  if (s->batch.mode == FIZZ_FOCUS)
    for (uint32_t i = 0; i < LINE; i++) heat[i] = wants_slot(s, first + i) ? FIZZ_HOT : 0;
  if (!s->line_has_cases[line]) return;
  for (uint32_t i = 0; i < LINE; i++)
    if (s->case_numbers[(first + i) / 2]) heat[i] = is_hot_case(s, first + i) ? FIZZ_HOT : 0;
}

// Other threads, or a signal handler, may be counting in the line.
void fizz_wake_line(struct state *s, uint32_t line) {
  s->line_states[line] = LINE_USED;
  s->awake[__atomic_fetch_add(&s->awake_count, 1, __ATOMIC_RELAXED) % MOST_LINES] = line;
  s->awake_ascends = false;
  uintptr_t heat[LINE / sizeof(uintptr_t)];
  uintptr_t *words = (uintptr_t *)(s->counters + line * LINE);
  const uintptr_t counts = UINTPTR_MAX / UINT8_MAX * (FIZZ_HOT - 1);
  find_heat(s, line, (uint8_t *)heat);
  for (size_t i = 0; i < sizeof heat / sizeof *heat; i++) {
    if (single_threaded())
      words[i] &= heat[i] | counts;
    else
      __atomic_fetch_and(&words[i], heat[i] | counts, __ATOMIC_RELAXED);
  }
}

// Lists the awake lines anew, in ascending order.
void fizz_list_awake_lines(struct state *s) {
  uint32_t count = 0;
  for (uint32_t first = 0; first * LINE < s->slots; first += sizeof(__m128i)) {
    __m128i states = _mm_load_si128((const __m128i *)(s->line_states + first));
    uint32_t awake = _mm_movemask_epi8(_mm_cmpgt_epi8(states, _mm_set1_epi8(LINE_ASLEEP)));
    for (; awake; awake &= awake - 1) s->awake[count++] = first + __builtin_ctz(awake);
  }
  s->awake_count = count;
  s->awake_ascends = true;
}

// Call this after each run, once its counts are cleared.
void fizz_age_lines(struct state *s) {
  // Another thread could store a count that it loaded before the line fell asleep.
  if (++s->runs_since_aging < RUNS_TO_SLEEP || !single_threaded()) return;
  s->runs_since_aging = 0;
  for (uint32_t i = 0; i < s->awake_count; i++) {
    uint32_t line = s->awake[i];
    bool used = s->line_states[line] == LINE_USED;
    s->line_states[line] = used ? LINE_IDLE : LINE_ASLEEP;
    if (!used) make_all_hot(s->counters + line * LINE);
  }
  fizz_list_awake_lines(s);
}

// Clears the awake lines, and presets FIZZ_HOT in the slots that the batch wants to hear from.
void fizz_reheat(struct state *s) {
  s->heated_for = s->batch;
  for (uint32_t i = 0; i < s->awake_count; i++)
    find_heat(s, s->awake[i], s->counters + s->awake[i] * LINE);
}

void fizz_heat(struct state *s) {
  if (!same_heat(&s->heated_for, &s->batch)) fizz_reheat(s);
}

// Puts every line to sleep, whatever state it is in.
void fizz_reset_counters(struct state *s) {
  uint32_t lines = (s->slots + LINE - 1) / LINE;
  memset(s->counters, FIZZ_HOT, (size_t)lines * LINE);
  memset(s->line_states, LINE_ASLEEP, lines);
  s->awake_count = 0;
}
