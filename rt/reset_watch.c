// The stretches of memory in which a run may have written.
//
// ASan's shadow is terabytes wide, and walking all of it is slow even where the kernel can. But
// ASan writes only the shadow of memory that is or was mapped, so only that is watched.
#include "reset.h"
#include "snapshot.h"

WEAK void __asan_get_shadow_mapping(size_t *scale, size_t *offset);

static uintptr_t shadow_of(const struct snapshot *shot, uintptr_t address) {
  return (address >> shot->shadow_scale) + shot->shadow.start;
}

void fizz_find_shadow(struct snapshot *shot) {
  if (!__asan_get_shadow_mapping) return;
  const uintptr_t highest_address =
      sizeof(void *) == 8 ? (uintptr_t)((1ULL << 47) - 1) : UINTPTR_MAX;
  __asan_get_shadow_mapping(&shot->shadow_scale, &shot->shadow.start);
  shot->shadow.end = page_end(shadow_of(shot, highest_address));
}

// Adds a range to the list, joined with those that it touches.
static void watch(struct snapshot *shot, struct range range) {
  if (range.start >= range.end) return;
  struct range *first = shot->watched, *end = first + shot->watched_count;
  while (first < end && first->end < range.start) first++;
  struct range *rest = first;
  for (; rest < end && rest->start <= range.end; rest++) {
    if (rest->start < range.start) range.start = rest->start;
    if (rest->end > range.end) range.end = rest->end;
  }
  if (rest == first && shot->watched_count == MOST_AREAS) {
    shot->watches_too_much = true;
    return;
  }
  // Each range moves on to the next place, by way of `range`.
  for (; rest < end; first++, rest++) {
    struct range next = *rest;
    *first = range;
    range = next;
  }
  *first = range;
  shot->watched_count = first + 1 - shot->watched;
}

void fizz_watch_writes(struct snapshot *shot, struct range range) {
  struct range below = range, above = range;
  if (below.end > shot->shadow.start) below.end = shot->shadow.start;
  if (above.start < shot->shadow.end) above.start = shot->shadow.end;
  watch(shot, below);
  watch(shot, above);
}

void fizz_watch_shadow(struct snapshot *shot, struct range mapping) {
  if (!shot->shadow.end || range_holds(shot->shadow, mapping)) return;
  struct range shadow = {page_start(shadow_of(shot, mapping.start)),
                         page_end(shadow_of(shot, mapping.end))};
  if (range_holds(shot->shadow, shadow)) watch(shot, shadow);
}
