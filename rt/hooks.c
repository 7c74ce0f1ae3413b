// What instrumented code calls when a slot is hot or its counter is full.
#include <string.h>

#include "hooks.h"
#include "shim/probes.h"

// A full counter falls back to here: the least count of the highest class.
enum { MANY = 64 };

static __attribute__((noinline)) void drain(struct state *s, uint8_t *counter, uint8_t full) {
  uint8_t rest = full == FIZZ_HOT ? MANY : FIZZ_HOT + MANY;
  *counter = rest;
  uint32_t pair = (counter - s->counters) / 2;
  s->run.result.steps += full - rest;
  // An empty loop need not wait for the limit, if there is one.
  bool endless = s->pair_kinds[pair].flags & FIZZ_SITE_SPINS && s->batch.max_steps != UINT64_MAX;
  if (s->run.result.steps <= s->batch.max_steps && !endless) return;
  if (!s->run.ended) s->run.result.address = s->pair_sites[pair] + 1;
  fizz_violate(FIZZ_STEP_LIMIT);
}

// Wakes the slot's line, keeps the counter from wrapping, and says whether the slot is hot.
INLINE bool is_hot(struct state *s, uintptr_t slot) {
  uint8_t *counter = s->counters + slot;
  wake_slot(s, slot);
  uint8_t count = *counter;
  if (UNLIKELY(count == FIZZ_HOT || count == UINT8_MAX)) drain(s, counter, count);
  return count > FIZZ_HOT;
}

// The same among threads. If the slot is hot, the caller has the lock.
static __attribute__((noinline)) bool is_hot_in_turn(struct state *s, uintptr_t slot) {
  if (!fizz_lock(s)) {
    if (is_asleep(s, slot)) s->counters[slot] = FIZZ_HOT;
    return false;
  }
  if (is_hot(s, slot)) return true;
  fizz_unlock(s);
  return false;
}

// The body of a hook: evaluates `report`, which sees `s` and `slot`, if the counter's slot is hot.
#define IF_HOT(counter, report)                                       \
  do {                                                                \
    struct state *s = fizz_state;                                     \
    uintptr_t slot;                                                   \
    if (UNLIKELY(!s || (slot = counter - s->counters) >= s->slots)) { \
      *counter = 0;                                                   \
    } else if (LIKELY(single_threaded())) {                           \
      if (is_hot(s, slot)) report;                                    \
    } else if (is_hot_in_turn(s, slot)) {                             \
      report;                                                         \
      fizz_unlock(s);                                                 \
    }                                                                 \
  } while (0)

INLINE bool is_closer(const struct state *s, uint32_t slot, uint64_t distance) {
  return UNLIKELY(distance < s->region->closest[slot]);
}

// The caller adds the operands.
static struct fizz_approach *approach(struct state *s, uint32_t slot, uint64_t distance) {
  if (!s->approached[slot]) {
    s->approaches[s->run.result.approaches] =
        (struct approach){.report.slot = slot, .before = s->region->closest[slot]};
    s->approached[slot] = ++s->run.result.approaches;
  }
  struct fizz_approach *closest = &s->approaches[s->approached[slot] - 1].report;
  closest->distance = s->region->closest[slot] = distance;
  closest->bytes_read = s->run.result.bytes_read;
  return closest;
}

static __attribute__((noinline)) void come_closer(struct state *s, uint32_t slot, uint64_t distance,
                                                  uint64_t left, uint64_t right) {
  struct fizz_approach *closest = approach(s, slot, distance);
  closest->left = left;
  closest->right = right;
  closest->operands = s->pair_kinds[slot / 2].operands;
}

// A slot takes room in the blob once, and leaves half of the blob to the records.
static void come_closer_blob(struct state *s, uint32_t slot, uint64_t distance, const void *left,
                             const void *right, uint32_t size) {
  struct fizz_approach *closest = approach(s, slot, distance);
  if (!closest->operands) {
    if (s->run.result.blob > FIZZ_MAX_BLOB / 2) return;
    closest->left = s->run.result.blob;
    memset(s->blob + closest->left, 0, 2 * FIZZ_MAX_BUFFER);
    s->run.result.blob += 2 * FIZZ_MAX_BUFFER;
  }
  memcpy(s->blob + closest->left, left, size);
  memcpy(s->blob + closest->left + size, right, size);
  closest->right = size;
  closest->operands = s->pair_kinds[slot / 2].operands;
}

// What precedes the first read cannot depend on the input, so it is not recorded.
INLINE bool recording(const struct state *s, uint32_t slot) {
  if (s->batch.mode == FIZZ_SCREEN || !(s->run.result.bytes_read || s->input.untyped)) return false;
  return s->pair_kinds[slot / 2].role != FIZZ_HAZARD || s->batch.hazards;
}

INLINE void store_words(volatile uint64_t *to, uint64_t value) {
  typedef uintptr_t __attribute__((may_alias)) word;
  ((volatile word *)to)[0] = value;
  if (sizeof(word) < sizeof value) ((volatile word *)to)[1] = value >> 32;
}

INLINE void record(struct state *s, uint32_t slot, uint32_t frame, uint64_t left, uint64_t right) {
  uint32_t count = s->run.result.records;
  if (UNLIKELY(count >= s->batch.max_records)) fizz_violate(FIZZ_RECORD_LIMIT);
  if (UNLIKELY((frame & DEPTH_MASK) > s->batch.max_depth)) fizz_violate(FIZZ_DEPTH_LIMIT);
  const struct fizz_site *kind = &s->pair_kinds[slot / 2];
  // One store for each word or field. GCC would merge them by way of the stack on 32 bits, and a
  // wide load of narrow stores stalls for longer than all the rest takes.
  volatile struct fizz_record *r = &s->run.records[count];
  store_words(&r->left, left);
  store_words(&r->right, right);
  r->site = s->pair_sites[slot / 2];
  r->context = frame >> FIZZ_DEPTH_BITS;
  r->bytes_read = s->run.result.bytes_read;
  r->direction = slot & 1;
  r->xored = kind->flags & FIZZ_SITE_XOR;
  r->predicate = kind->predicate;
  r->operands = kind->operands;
  s->run.result.records = count + 1;
}

static void record_blob(struct state *s, uint32_t slot, uint32_t frame, const void *left,
                        const void *right, uint32_t size) {
  uint32_t at = s->run.result.blob;
  if (at + 2 * size > FIZZ_MAX_BLOB) fizz_violate(FIZZ_RECORD_LIMIT);
  memcpy(s->blob + at, left, size);
  memcpy(s->blob + at + size, right, size);
  s->run.result.blob = at + 2 * size;
  record(s, slot, frame, at, size);
}

// Maps operands to unsigned numbers in the same order, so that floats differ by units in the last
// place.
#define DEFINE_ORDER(bits)                                                    \
  INLINE uint##bits##_t order##bits(uint8_t operands, uint##bits##_t value) { \
    const uint##bits##_t sign = (uint##bits##_t)1 << ((bits)-1);              \
    if (operands == FIZZ_UNSIGNED) return value;                              \
    return operands != FIZZ_SIGNED && (value & sign) ? ~value : value ^ sign; \
  }
DEFINE_ORDER(32)
DEFINE_ORDER(64)

INLINE uint64_t widen(uint8_t operands, uint32_t value) {
  return operands == FIZZ_SIGNED ? (uint64_t)(int32_t)value : value;
}

// A table is known by its length, so that all the places that read it count as one.
static __attribute__((noinline)) void note_lookup(struct state *s, uint32_t index,
                                                  uint32_t length) {
  if (!first_sight(s->region->states, FIZZ_STATE_BYTES, mix(length) + index)) return;
  s->run.result.flags |= FIZZ_NEW_LOOKUP;
  s->run.result.novel = true;
}

INLINE bool wants_lookup(const struct state *s, uint32_t slot) {
  return s->pair_kinds[slot / 2].role == FIZZ_FAULT && s->batch.watch &&
         s->region->watch[slot] == FIZZ_WATCH_LOOKUP;
}

INLINE void hit32(struct state *s, uint32_t slot, uint32_t frame, uint32_t left, uint32_t right) {
  struct fizz_site kind = s->pair_kinds[slot / 2];
  if (kind.operands == FIZZ_NO_OPERANDS) {
    if (recording(s, slot) && kind.role == FIZZ_CONDITION) record(s, slot, frame, slot & 1, 0);
    return;
  }
  if (wants_lookup(s, slot)) note_lookup(s, left, right);
  uint32_t a = order32(kind.operands, left), b = order32(kind.operands, right);
  uint32_t distance = a > b ? a - b : b - a;
  if (is_closer(s, slot, distance))
    come_closer(s, slot, distance, widen(kind.operands, left), widen(kind.operands, right));
  if (recording(s, slot))
    record(s, slot, frame, widen(kind.operands, left), widen(kind.operands, right));
}

void fizz_on_hit(uint8_t *counter, uint32_t frame) { fizz_on_hit32(counter, frame, 0, 0); }

void fizz_on_hit32(uint8_t *counter, uint32_t frame, uint32_t left, uint32_t right) {
  IF_HOT(counter, hit32(s, slot, frame, left, right));
}

static IN_REGISTERS uint8_t *report_probe(uint8_t *counter, uint32_t left, uint32_t right) {
  IF_HOT(counter, hit32(s, slot, __fizz_frame, left, right));
  return counter;
}

INLINE void hit64(struct state *s, uint32_t slot, uint32_t frame, uint64_t left, uint64_t right) {
  uint8_t operands = s->pair_kinds[slot / 2].operands;
  if (wants_lookup(s, slot)) note_lookup(s, left, right);
  uint64_t a = order64(operands, left), b = order64(operands, right);
  uint64_t distance = a > b ? a - b : b - a;
  if (is_closer(s, slot, distance)) come_closer(s, slot, distance, left, right);
  if (recording(s, slot)) record(s, slot, frame, left, right);
}

void fizz_on_hit64(uint8_t *counter, uint32_t frame, uint64_t left, uint64_t right) {
  IF_HOT(counter, hit64(s, slot, frame, left, right));
}

// Reports the tests that a chain of comparisons would have made to reach the case.
static void hit_case(struct state *s, uint32_t slot, uint32_t frame, int64_t value,
                     const int64_t *labels) {
  uint32_t first = first_case(s, slot / 2);
  for (uint32_t pair = first; pair <= slot / 2; pair++) {
    uint32_t test = pair < slot / 2 ? 2 * pair : slot;
    if (wants_slot(s, test)) hit64(s, test, frame, value, labels[pair - first]);
  }
}

void fizz_on_hit_case(uint8_t *counter, uint32_t frame, int64_t value, const int64_t *labels) {
  IF_HOT(counter, hit_case(s, slot, frame, value, labels));
}

static void hit128(struct state *s, uint32_t slot, uint32_t frame, uint64_t left_low,
                   uint64_t left_high, uint64_t right_low, uint64_t right_high) {
  // Coarse but monotonic enough: the high halves first, then the low ones.
  uint64_t high = left_high > right_high ? left_high - right_high : right_high - left_high;
  uint64_t low = left_low > right_low ? left_low - right_low : right_low - left_low;
  uint64_t distance = high ? high >> 2 | 1ULL << 63 : low >> 1;
  uint64_t left[] = {left_low, left_high}, right[] = {right_low, right_high};
  if (is_closer(s, slot, distance)) come_closer_blob(s, slot, distance, left, right, sizeof left);
  if (recording(s, slot)) record_blob(s, slot, frame, left, right, sizeof left);
}

void fizz_on_hit128(uint8_t *counter, uint32_t frame, uint64_t left_low, uint64_t left_high,
                    uint64_t right_low, uint64_t right_high) {
  IF_HOT(counter, hit128(s, slot, frame, left_low, left_high, right_low, right_high));
}

static uint32_t copy_buffer(uint8_t *to, const uint8_t *from, uint32_t size, bool string) {
  uint32_t i = 0;
  while (i < size && ((to[i++] = *from++) || !string)) {
  }
  return i;
}

static void hit_buffers(struct state *s, uint32_t slot, uint32_t frame, const uint8_t *left,
                        const uint8_t *right, uintptr_t size) {
  uint32_t same = 0;
  bool strings = s->pair_kinds[slot / 2].flags & FIZZ_SITE_STRINGS;
  uint8_t a[FIZZ_MAX_BUFFER] = {0}, b[FIZZ_MAX_BUFFER] = {0};
  if (size > FIZZ_MAX_BUFFER) size = FIZZ_MAX_BUFFER;
  uint32_t a_size = copy_buffer(a, left, size, strings);
  uint32_t b_size = copy_buffer(b, right, size, strings);
  size = a_size > b_size ? a_size : b_size;
  while (same < size && a[same] == b[same]) same++;
  if (same < size) {
    uint32_t distance = (FIZZ_MAX_BUFFER - same) << 8 | __builtin_abs(a[same] - b[same]);
    if (is_closer(s, slot, distance)) come_closer_blob(s, slot, distance, a, b, size);
  }
  if (recording(s, slot)) record_blob(s, slot, frame, a, b, size);
}

void fizz_on_hit_buffers(uint8_t *counter, uint32_t frame, const uint8_t *left,
                         const uint8_t *right, uintptr_t size) {
  IF_HOT(counter, hit_buffers(s, slot, frame, left, right, size));
}

void fizz_on_error(uint8_t *counter, uint32_t frame) {
  struct state *s = fizz_state;
  uintptr_t slot;
  if (!s || (slot = counter - s->counters) >= s->slots) return;
  wake_slot(s, slot);
  *counter |= 1;
  if (s->run.result.error_site) return;
  s->run.result.error_site = s->pair_sites[slot / 2] + 1;
  if (s->setup.judge) fizz_note_stack(s, 0, 0);
}
