// Reads the counts that a run has left in the awake lines.
#include <immintrin.h>

#include "counters.h"

enum { COUNT_BITS = FIZZ_HOT - 1 };

// A count's class is one bit. The classes are 1, 2, 3, 4-7, 8-15, 16-31, 32-63, and 64 or more. It
// is the larger of what these tables have for the count's low four bits and for its high three.
static const uint8_t low_classes[16] = {0, 1, 2, 4, 8, 8, 8, 8, 16, 16, 16, 16, 16, 16, 16, 16};
static const uint8_t high_classes[16] = {0, 32, 64, 64, 128, 128, 128, 128};

INLINE uint8_t class_of(uint8_t counter) {
  uint8_t low = low_classes[counter & 15], high = high_classes[(counter & COUNT_BITS) >> 4];
  return low > high ? low : high;
}

struct survey {
  uint32_t steps;
  bool has_news;
};

#define AVX2 __attribute__((target("avx2")))

INLINE AVX2 __m256i classes_of(__m256i counts) {
  __m256i lows = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)low_classes));
  __m256i highs = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)high_classes));
  __m256i high_bits = _mm256_and_si256(_mm256_srli_epi16(counts, 4), _mm256_set1_epi8(15));
  return _mm256_max_epu8(_mm256_shuffle_epi8(lows, counts), _mm256_shuffle_epi8(highs, high_bits));
}

// Which lines a run has used cannot be predicted, so neither loop branches on it.
static AVX2 struct survey survey_with_avx2(struct state *s) {
  const __m256i count_bits = _mm256_set1_epi8(COUNT_BITS), zero = _mm256_setzero_si256();
  const __m256i *counters = (__m256i *)s->counters, *seen = (__m256i *)s->region->seen;
  const uint16_t *awake = s->awake;
  uint16_t *used = s->used;
  size_t used_count = 0;
  for (size_t i = 0, count = s->awake_count; i < count; i++) {
    size_t line = awake[i];
    used[used_count] = line;
    __m256i any = _mm256_or_si256(counters[2 * line], counters[2 * line + 1]);
    used_count += !_mm256_testz_si256(any, count_bits);
  }
  s->used_count = used_count;

  __m256i sums = zero, news = zero;
  for (size_t i = 0; i < used_count; i++) {
    size_t at = 2 * (size_t)used[i];
    __m256i first = _mm256_and_si256(counters[at], count_bits);
    __m256i second = _mm256_and_si256(counters[at + 1], count_bits);
    sums = _mm256_add_epi32(sums, _mm256_sad_epu8(_mm256_add_epi8(first, second), zero));
    first = _mm256_andnot_si256(_mm256_loadu_si256(seen + at), classes_of(first));
    second = _mm256_andnot_si256(_mm256_loadu_si256(seen + at + 1), classes_of(second));
    news = _mm256_or_si256(news, _mm256_or_si256(first, second));
  }
  __m128i sum = _mm_add_epi32(_mm256_castsi256_si128(sums), _mm256_extracti128_si256(sums, 1));
  sum = _mm_add_epi32(sum, _mm_srli_si128(sum, 8));
  return (struct survey){_mm_cvtsi128_si32(sum), !_mm256_testz_si256(news, news)};
}

// A bit for each slot of the line that has a count.
INLINE uint64_t counted_slots(const struct state *s, uint32_t line) {
  const __m128i *chunks = (__m128i *)(s->counters + line * LINE);
  uint64_t empty = 0;
  for (uint32_t i = 0; i < LINE / sizeof *chunks; i++) {
    __m128i counts = _mm_and_si128(chunks[i], _mm_set1_epi8(COUNT_BITS));
    uint64_t zeros = _mm_movemask_epi8(_mm_cmpeq_epi8(counts, _mm_setzero_si128()));
    empty |= zeros << i * sizeof *chunks;
  }
  return ~empty;
}

static struct survey survey_by_slot(struct state *s) {
  struct survey survey = {0};
  s->used_count = 0;
  for (uint32_t i = 0; i < s->awake_count; i++) {
    uint64_t counted = counted_slots(s, s->awake[i]);
    if (counted) s->used[s->used_count++] = s->awake[i];
    for (; counted; counted &= counted - 1) {
      uint32_t slot = s->awake[i] * LINE + __builtin_ctzll(counted);
      survey.steps += s->counters[slot] & COUNT_BITS;
      survey.has_news |= class_of(s->counters[slot]) & ~s->region->seen[slot];
    }
  }
  return survey;
}

// Lists the lines that the run has used so far, and compares their counts with the guide.
INLINE struct survey survey(struct state *s) {
  return LIKELY(s->has_avx2) ? survey_with_avx2(s) : survey_by_slot(s);
}

bool fizz_has_avx2(void) {
  __builtin_cpu_init();
  return __builtin_cpu_supports("avx2");
}

// Whether fizz_scan will find the run's counts novel.
bool fizz_covers_news(struct state *s) { return survey(s).has_news; }

// Adds the run's counts to its cost, and says in its result whether the guide lacks any.
void fizz_scan(struct state *s) {
  struct survey found = survey(s);
  s->run.result.steps += found.steps;
  s->run.result.novel |= found.has_news;
}

// Whether the counts that fizz_scan has found include a slot that the guide lacks altogether.
bool fizz_passes_new_slot(const struct state *s) {
  for (uint32_t i = 0; i < s->used_count; i++) {
    const __m128i *seen = (const __m128i *)(s->region->seen + s->used[i] * LINE);
    uint64_t unseen = 0;
    for (uint32_t k = 0; k < LINE / sizeof *seen; k++) {
      __m128i zeros = _mm_cmpeq_epi8(_mm_loadu_si128(seen + k), _mm_setzero_si128());
      unseen |= (uint64_t)_mm_movemask_epi8(zeros) << k * sizeof *seen;
    }
    if (unseen & counted_slots(s, s->used[i])) return true;
  }
  return false;
}

// Whether the run may have passed the batch's required slots. A failed test of a switch has no
// count.
bool fizz_passes_required(const struct state *s) {
  for (uint32_t i = 0; i < s->batch.required_count && i < FIZZ_MAX_REQUIRED; i++) {
    uint32_t slot = s->batch.required[i] % FIZZ_MAX_SLOTS;
    bool is_counted = !s->case_numbers[slot / 2] || slot & 1;
    if (is_counted && !(s->counters[slot] & COUNT_BITS)) return false;
  }
  return true;
}

INLINE uint32_t *add_hit(struct state *s, uint32_t *to, uint32_t slot, uint8_t class) {
  s->region->seen[slot] |= class;
  *to = slot << 8 | class;
  return to + (class != 0);
}

// The code has counted only the cases that the switch took. Each test before one of those failed.
static uint32_t *add_switch(struct state *s, uint32_t *to, uint32_t first, uint32_t last) {
  uint32_t end = last;
  while (end > first && !((s->counters[2 * end] | s->counters[2 * end + 1]) & COUNT_BITS)) end--;
  for (uint32_t pair = first; pair <= end; pair++) {
    to = add_hit(s, to, 2 * pair, pair < end ? class_of(1) : class_of(s->counters[2 * pair]));
    to = add_hit(s, to, 2 * pair + 1, class_of(s->counters[2 * pair + 1]));
  }
  return to;
}

// Writes the run's hits in ascending order, and adds them to the guide. Returns their end.
uint32_t *fizz_list_hits(struct state *s, uint32_t *to) {
  if (!s->awake_ascends) {
    fizz_list_awake_lines(s);
    survey(s);
  }
  uint32_t listed = 0;  // slots below this one are done
  for (uint32_t i = 0; i < s->used_count; i++) {
    uint32_t line = s->used[i];
    for (uint64_t counted = counted_slots(s, line); counted; counted &= counted - 1) {
      uint32_t slot = line * LINE + __builtin_ctzll(counted), pair = slot / 2;
      if (slot < listed) continue;
      if (LIKELY(!s->line_has_cases[line] || !s->case_numbers[pair])) {
        to = add_hit(s, to, slot, class_of(s->counters[slot]));
        continue;
      }
      uint32_t last = pair;
      while (!is_last_case(s, last)) last++;
      to = add_switch(s, to, first_case(s, pair), last);
      listed = 2 * (last + 1);
    }
  }
  return to;
}

// Clears the counts that fizz_scan has found.
void fizz_clear_counts(struct state *s) {
  const uint16_t *used = s->used;
  uint8_t *counters = s->counters, *states = s->line_states;
  for (size_t i = 0, count = s->used_count; i < count; i++) {
    size_t line = used[i];
    __m128i *chunks = (__m128i *)(counters + line * LINE), hot = _mm_set1_epi8((char)FIZZ_HOT);
#pragma GCC unroll 4
    for (size_t j = 0; j < LINE / sizeof *chunks; j++) chunks[j] = _mm_and_si128(chunks[j], hot);
    states[line] = LINE_USED;
  }
  fizz_age_lines(s);
}
