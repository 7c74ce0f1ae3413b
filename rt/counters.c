// The slots' counters: which are hot, and what a run left in them.
#include <emmintrin.h>
#include <string.h>

#include "counters.h"

static bool same_heat(const struct fizz_batch *a, const struct fizz_batch *b) {
  if (a->mode != b->mode) return false;
  if (a->mode == FIZZ_SCREEN) return a->watch == b->watch && a->guide_version == b->guide_version;
  return a->mode == FIZZ_TRACE || a->site == b->site;
}

static void heat_watched(struct state *s) {
  if (!s->batch.watch) {
    memset(s->counters, 0, s->slots);
    return;
  }
  __m128i least = _mm_set1_epi8((char)s->batch.watch), hot = _mm_set1_epi8((char)FIZZ_HOT);
  for (uint32_t slot = 0; slot < s->slots; slot += CHUNK) {
    __m128i watch = _mm_loadu_si128((const __m128i *)(s->region->watch + slot));
    __m128i watched = _mm_cmpeq_epi8(_mm_max_epu8(watch, least), watch);
    _mm_store_si128((__m128i *)(s->counters + slot), _mm_and_si128(watched, hot));
  }
}

// Clears all counters, and presets FIZZ_HOT in those that the batch wants to hear from.
void fizz_reheat(struct state *s) {
  s->heated_for = s->batch;
  if (s->batch.mode == FIZZ_SCREEN) {
    heat_watched(s);
    return;
  }
  uint16_t *pairs = (uint16_t *)s->counters;
  const uint32_t *sites = s->pair_sites;
  uint32_t count = s->slots / 2, focus = s->batch.site;
  if (s->batch.mode == FIZZ_TRACE)
    memset(pairs, FIZZ_HOT, s->slots);
  else
    for (uint32_t i = 0; i < count; i++) pairs[i] = sites[i] == focus ? FIZZ_HOT * 0x101 : 0;
}

void fizz_heat(struct state *s) {
  if (!same_heat(&s->heated_for, &s->batch)) fizz_reheat(s);
}

INLINE __m128i if_above(__m128i counts, char bound, char amount) {
  return _mm_and_si128(_mm_cmpgt_epi8(counts, _mm_set1_epi8(bound)), _mm_set1_epi8(amount));
}

// Each step up doubles the class's bit: 1, 2, 3, 4-7, 8-15, 16-31, 32-63, 64 and more.
INLINE __m128i classes_of(__m128i counts) {
  if (!_mm_movemask_epi8(_mm_cmpgt_epi8(counts, _mm_set1_epi8(2)))) return counts;
  __m128i sum = _mm_add_epi8(if_above(counts, 0, 1), if_above(counts, 1, 1));
  sum = _mm_add_epi8(sum, _mm_add_epi8(if_above(counts, 2, 2), if_above(counts, 3, 4)));
  sum = _mm_add_epi8(sum, _mm_add_epi8(if_above(counts, 7, 8), if_above(counts, 15, 16)));
  return _mm_add_epi8(sum, _mm_add_epi8(if_above(counts, 31, 32), if_above(counts, 63, 64)));
}

INLINE bool all_zero(__m128i bytes) {
  return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_setzero_si128())) == 0xffff;
}

// Whether fizz_scan will find the run's counts novel.
bool fizz_covers_news(const struct state *s) {
  const __m128i *counters = (__m128i *)s->counters, *seen = (__m128i *)s->region->seen;
  for (uint32_t i = 0; i * CHUNK < s->slots; i++) {
    __m128i counts = _mm_and_si128(counters[i], _mm_set1_epi8(FIZZ_HOT - 1));
    if (!all_zero(_mm_andnot_si128(_mm_loadu_si128(seen + i), classes_of(counts)))) return true;
  }
  return false;
}

// Moves the run's counts to `touched`, adds them to its cost, and compares them with the guide.
void fizz_scan(struct state *s) {
  const __m128i count_bits = _mm_set1_epi8(FIZZ_HOT - 1), zero = _mm_setzero_si128();
  __m128i *counters = (__m128i *)s->counters, *seen = (__m128i *)s->region->seen;
  __m128i sums = zero;
  struct touched_chunk *touched = s->touched;
  for (uint32_t line = 0, chunks = (s->slots + CHUNK - 1) / CHUNK; line < chunks; line += 4) {
    __m128i any = _mm_or_si128(_mm_or_si128(counters[line], counters[line + 1]),
                               _mm_or_si128(counters[line + 2], counters[line + 3]));
    if (all_zero(_mm_and_si128(any, count_bits))) continue;
    for (uint32_t i = line; i < line + 4; i++) {
      __m128i counts = _mm_and_si128(counters[i], count_bits);
      if (all_zero(counts)) continue;
      counters[i] = _mm_xor_si128(counters[i], counts);
      sums = _mm_add_epi32(sums, _mm_sad_epu8(counts, zero));
      __m128i classes = classes_of(counts), known = _mm_loadu_si128(seen + i);
      _mm_storeu_si128((__m128i *)touched->classes, classes);
      (touched++)->first_slot = i * CHUNK;
      if (LIKELY(all_zero(_mm_andnot_si128(known, classes)))) continue;
      _mm_storeu_si128(seen + i, _mm_or_si128(known, classes));
      s->run.result.novel = true;
    }
  }
  s->touched_count = touched - s->touched;
  s->run.result.steps += _mm_cvtsi128_si32(_mm_add_epi32(sums, _mm_srli_si128(sums, 8)));
}
