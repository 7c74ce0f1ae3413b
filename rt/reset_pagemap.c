// Asks the kernel which pages the process has, and how many faults it has taken.
#include <errno.h>
#include <sys/ioctl.h>

#include "reset.h"
#include "snapshot.h"

// The request PAGEMAP_SCAN of Linux 6.7, which skips the stretches that have no page.
struct scan {
  uint64_t size, flags, start, end, walk_end, stretches, most_stretches, most_pages;
  uint64_t inverted, all_of, any_of, reported;
};
struct stretch {
  uint64_t start, end, categories;
};
#define SCAN_REQUEST _IOWR('f', 16, struct scan)
enum { SCAN_PRESENT = 1 << 3, SCAN_SWAPPED = 1 << 4 };

enum {
  STRETCHES_AT_ONCE = 32,
  // Reading this many more entries costs about as much as another system call.
  CHEAP_BYTES = 256 * PAGE,
  // Without that request, reading the entries of this much takes as long as a fork.
  MOST_UNSCANNED_BYTES = 1 << 30,
};

bool fizz_open_pagemap(void) {
  int fd = sys_open("/proc/self/pagemap", O_RDONLY);
  if (fd >= 0) fizz_move_descriptor(fd, PAGEMAP_FD);
  return fd >= 0;
}

static bool visit_entries(struct snapshot *shot, struct range range, page_visitor *visit,
                          void *context) {
  for (uintptr_t page = range.start; page < range.end;) {
    size_t count = (range.end - page) / PAGE;
    if (count > ENTRIES_AT_ONCE) count = ENTRIES_AT_ONCE;
    long size = (long)(count * sizeof *shot->entries);
    long offset = (long)(page / PAGE * sizeof *shot->entries);
    if (KERNEL(SYS_pread64, PAGEMAP_FD, (long)shot->entries, size, offset) != size) return false;
    for (const uint64_t *entry = shot->entries; count--; entry++, page += PAGE)
      if (*entry & (PAGE_IS_PRESENT | PAGE_IS_SWAPPED) && !visit(context, page, *entry))
        return false;
  }
  return true;
}

// Visits each page in the range that exists, in order. Says whether the walk came to its end.
bool fizz_visit_pages(struct snapshot *shot, struct range range, page_visitor *visit,
                      void *context) {
  while (range_size(range) > CHEAP_BYTES) {
    struct stretch found[STRETCHES_AT_ONCE];
    struct scan scan = {.size = sizeof scan,
                        .start = range.start,
                        .end = range.end,
                        .stretches = (uintptr_t)found,
                        .most_stretches = STRETCHES_AT_ONCE,
                        .any_of = SCAN_PRESENT | SCAN_SWAPPED};
    long count = KERNEL(SYS_ioctl, PAGEMAP_FD, (long)SCAN_REQUEST, (long)&scan);
    if (count < 0 && range_size(range) > MOST_UNSCANNED_BYTES) return false;
    if (count < 0) break;
    for (long i = 0; i < count;) {
      struct range near = {found[i].start, found[i].end};
      for (i++; i < count && found[i].start - near.end < CHEAP_BYTES; i++) near.end = found[i].end;
      if (!visit_entries(shot, near, visit, context)) return false;
      range.start = near.end;
    }
    if (count < STRETCHES_AT_ONCE) return true;
  }
  return visit_entries(shot, range, visit, context);
}

static bool zero_page(void *unused, uintptr_t page, uint64_t entry) {
  size_t size = PAGE;
  __asm__ volatile("rep stosb" : "+D"(page), "+c"(size) : "a"(0) : "memory");
  return true;
}

// Clears anonymous memory by writing, which keeps its pages and shows as a write to each.
bool fizz_zero_pages(struct snapshot *shot, struct range range) {
  return fizz_visit_pages(shot, range, zero_page, NULL);
}

// This includes the faults that the kernel takes when a system call writes to the program's memory.
long fizz_count_faults(void) {
  struct rusage usage;
  if (KERNEL(SYS_getrusage, RUSAGE_THREAD, (long)&usage)) return 0;
  return usage.ru_minflt + usage.ru_majflt;
}
