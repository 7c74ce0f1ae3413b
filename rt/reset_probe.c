// Finds out whether the kernel, and any container around it, allow snapshots.
#include <sys/prctl.h>

#include "reset.h"
#include "snapshot.h"

WEAK void __msan_init(void);

static bool note_entry(void *found, uintptr_t page, uint64_t entry) {
  *(uint64_t *)found = entry;
  return true;
}

// MemorySanitizer's shadow is terabytes wide, so the kernel must be able to skip what has no pages.
static bool shows_writes(void) {
  struct snapshot *shot = fizz_map(0, sizeof *shot, MAP_PRIVATE);
  volatile uint8_t *page = fizz_map(0, PAGE, MAP_PRIVATE);
  struct range range = {(uintptr_t)page, (uintptr_t)page + PAGE};
  long faults = fizz_count_faults();
  *page = 1;
  uint64_t entry = 0;
  if (fizz_count_faults() == faults || !fizz_open_pagemap()) return false;
  if (!fizz_visit_pages(shot, range, note_entry, &entry) || !(entry & PAGE_IS_MINE)) return false;
  return !__msan_init || fizz_visit_pages(shot, (struct range){0, range.start}, note_entry, &entry);
}

// A container may kill a process for a call that it does not know, so a child tries them.
bool fizz_can_snapshot(void) {
  long child = KERNEL(SYS_clone, 0);
  if (!child) {
    bool closes = !KERNEL(SYS_close_range, INT_MAX, INT_MAX);
    sys_exit(!(closes && fizz_can_filter() && !sys_prctl(PR_SET_THP_DISABLE, 1) && shows_writes()));
  }
  int status;
  return child > 0 && sys_waitpid((pid_t)child, &status, __WALL) == child && !status;
}
