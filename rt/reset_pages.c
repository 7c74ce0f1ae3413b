// Finds the pages that runs have written, and puts their bytes back.
//
// The worker shares each page with its twin until it first writes to it. That write takes a fault,
// and leaves a page that the page map shows to be the worker's own. Such pages are listed, and are
// restored after every run. So a run that has taken no fault has written only to listed pages, and
// the page map need not be read.
#include <emmintrin.h>

#include "reset.h"
#include "snapshot.h"

enum {
  PAGES_AT_ONCE = 64,
  // The list only grows, until a new worker begins an empty one. That pays once the pages that were
  // compared in vain have cost as much as a new worker. Its start takes as long as this many
  // comparisons. Each fault that it must take again adds some, and so does each range in a listing.
  WORKER_COMPARISONS = 50000,
  FAULT_COMPARISONS = 32,
  RANGE_COMPARISONS = 16,
  // In any worker, up to this many pages are written and end as they began.
  USUALLY_UNCHANGED = 32,
};

static const _Alignas(sizeof(__m128i)) uint8_t zeros[PAGE];

void fizz_map_copies(struct snapshot *shot) {
  shot->written = fizz_map(0, MOST_WRITTEN_PAGES * sizeof *shot->written, MAP_PRIVATE);
  shot->next_written = fizz_map(0, MOST_WRITTEN_PAGES * sizeof *shot->written, MAP_PRIVATE);
  // Shared memory does not count against the program's limit.
  shot->copies = fizz_map(0, (size_t)MOST_WRITTEN_PAGES * PAGE, MAP_SHARED);
  shot->copies_end = shot->copies + (size_t)MOST_WRITTEN_PAGES * PAGE;
}

// Says whether the page was not the same as its copy.
static bool restore_page(__m128i *page, const __m128i *copy) {
  enum { BLOCK = 16 };
  for (const __m128i *end = page + PAGE / sizeof *page; page < end; page += BLOCK, copy += BLOCK) {
    __m128i differences = _mm_setzero_si128();
#pragma GCC unroll 16
    for (int i = 0; i < BLOCK; i++) differences |= page[i] ^ copy[i];
    if (_mm_movemask_epi8(_mm_cmpeq_epi8(differences, _mm_setzero_si128())) == 0xffff) continue;
    copy_bytes(page, copy, (end - page) * sizeof *page);
    return true;
  }
  return false;
}

// The making of the next list.
struct listing {
  struct written_page *next, *end;
  const struct written_page *old, *old_end;
};

static bool list_page(void *context, uintptr_t page, uint64_t entry) {
  struct listing *listing = context;
  bool is_mine = (entry & (PAGE_IS_MINE | PAGE_IS_FILE)) == PAGE_IS_MINE;
  if (!is_mine && !(entry & PAGE_IS_SWAPPED)) return true;
  if (listing->next == listing->end) return false;
  while (listing->old < listing->old_end && listing->old->address < page) listing->old++;
  bool is_known = listing->old < listing->old_end && listing->old->address == page;
  *listing->next++ = (struct written_page){page, is_known ? listing->old->copy : NULL};
  return true;
}

static bool list_written_pages(struct snapshot *shot) {
  struct written_page *list = shot->next_written;
  struct listing listing = {list, list + MOST_WRITTEN_PAGES, shot->written,
                            shot->written + shot->written_count};
  if (shot->watches_too_much) return false;
  for (uint32_t i = 0; i < shot->watched_count; i++)
    if (!fizz_visit_pages(shot, shot->watched[i], list_page, &listing)) return false;
  shot->listed_ranges += shot->watched_count;
  shot->next_written = shot->written;
  shot->written = list;
  shot->written_count = listing.next - list;
  return true;
}

// Most pages were all zeros. They share one copy, which stays in the processor's cache.
static bool receive_copy(struct snapshot *shot, struct written_page *page) {
  if (shot->copies == shot->copies_end || !fizz_read_from_twin(shot->copies)) return false;
  uintptr_t any = 0;
  for (size_t i = 0; i < PAGE / sizeof any; i++) any |= ((const uintptr_t *)shot->copies)[i];
  page->copy = any ? shot->copies : zeros;
  if (any) shot->copies += PAGE;
  return true;
}

static bool fetch_copies(struct snapshot *shot) {
  struct written_page *end = shot->written + shot->written_count;
  for (struct written_page *page = shot->written, *asked = page; page < end;) {
    uintptr_t addresses[PAGES_AT_ONCE];
    uint32_t count = 0;
    for (; asked < end && count < PAGES_AT_ONCE; asked++)
      if (!asked->copy) addresses[count++] = asked->address;
    if (!fizz_ask_twin(addresses, count)) return false;
    for (; page < asked; page++)
      if (!page->copy && !receive_copy(shot, page)) return false;
  }
  return true;
}

// Returns false if only a new worker will do.
bool fizz_restore_pages(struct snapshot *shot) {
  long faults = fizz_count_faults();
  if (faults != shot->faults && !(list_written_pages(shot) && fetch_copies(shot))) return false;
  shot->faults = faults;
  uint32_t unchanged = 0;
  for (uint32_t i = 0; i < shot->written_count; i++)
    unchanged += !restore_page((__m128i *)shot->written[i].address, shot->written[i].copy);
  if (unchanged > USUALLY_UNCHANGED) shot->compared_in_vain += unchanged - USUALLY_UNCHANGED;
  return true;
}

// Says whether a new worker would be cheaper.
bool fizz_restores_too_much(const struct snapshot *shot) {
  return shot->compared_in_vain > WORKER_COMPARISONS + (uint64_t)FAULT_COMPARISONS * shot->faults +
                                      RANGE_COMPARISONS * shot->listed_ranges;
}
