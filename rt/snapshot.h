// The parts of a snapshot of the whole process. reset_snapshot.c tells how they work together.
//
// This code runs in the middle of the program's calls, and while the program's memory is damaged
// or half restored. So once the snapshot is taken, it calls no library and does not touch errno.
#ifndef FIZZ_SNAPSHOT_H
#define FIZZ_SNAPSHOT_H

#include <limits.h>

#include "reset.h"

enum {
  // A run that needs more than these goes to a fork, or ends its worker.
  MOST_AREAS = 4096,
  MOST_CHANGES = 256,
  MOST_DESCRIPTORS = 64,
  // Copying this much takes far longer than a new worker does.
  MOST_WRITTEN_PAGES = (64 << 20) / PAGE,
  SPARE_AREA_BYTES = 64 << 20,
  // Entries of the page map that are read at once.
  ENTRIES_AT_ONCE = 2048,
};

// In place of a system call's result: it cannot be undone, and has not been made.
#define REFUSED LONG_MIN

enum { READ_WRITE = PROT_READ | PROT_WRITE };

enum area_kind {
  AREA_ANONYMOUS,  // writable, and zero where it has no page
  AREA_OF_FILE,    // writable
  AREA_RESERVED,   // inaccessible
};

// Neighbouring private mappings of one kind, as they were at the snapshot.
struct area {
  struct range range;
  enum area_kind kind;
  uintptr_t empty_end;  // a reserved area is known to have had no page below this
};

// A page that some run has written, and its bytes at the snapshot.
struct written_page {
  uintptr_t address;
  const void *copy;
};

enum change_kind {
  CHANGE_MAPPED,     // the run mapped this anew
  CHANGE_OPENED,     // it used this part of a reserved area
  CHANGE_PROTECTED,  // it protected or unmapped this part of an anonymous area
};

struct change {
  struct range range;
  enum change_kind kind;
};

// A descriptor that was open at the snapshot.
struct descriptor {
  int number, flags;
  int backup;  // unless 0, the run has closed or changed the descriptor, and this is a copy
};

// The kernel's struct sigaction.
struct kernel_action {
  uintptr_t handler, flags, restorer;
  uint64_t mask;
};

// A system call of the program.
struct call {
  long number, arguments[CALL_ARGUMENTS];
};

struct snapshot {
  // The runtime's own frames lie from `program_stack` to `live_end`, and are not restored.
  uintptr_t program_stack, live_end;
  uint32_t sse_modes, x87_state[7];

  // The pages that runs have written, by address, and room for the next such list.
  struct written_page *written, *next_written;
  uint32_t written_count;
  uint8_t *copies, *copies_end;
  long faults;  // all pages that the process had written at this count of faults are listed
  uint64_t compared_in_vain, listed_ranges;  // by this worker

  uint32_t change_count;
  uintptr_t first_break, program_break, highest_break, spare_start, spare_used;
  bool protects;  // the run has called mprotect

  uint32_t descriptor_count;

  uint64_t blocked_signals, changed_signals;  // a bit for each
  bool has_timers, has_umask;
  mode_t umask;

  struct range shadow;  // ASan's, or empty
  size_t shadow_scale;
  bool watches_too_much;

  uint32_t area_count, watched_count;
  struct descriptor descriptors[MOST_DESCRIPTORS];  // by number
  struct change changes[MOST_CHANGES];
  struct kernel_action actions[64];
  struct area areas[MOST_AREAS];     // by address
  struct range watched[MOST_AREAS];  // by address
  uint64_t entries[ENTRIES_AT_ONCE];
  uint8_t stack_top[PAGE];  // the bytes from `live_end` to the end of its page
};

// What the page map says of a page.
#define PAGE_IS_MINE (1ULL << 56)  // no other process maps it
#define PAGE_IS_FILE (1ULL << 61)
#define PAGE_IS_SWAPPED (1ULL << 62)
#define PAGE_IS_PRESENT (1ULL << 63)

// Returns false to end the walk.
typedef bool page_visitor(void *context, uintptr_t page, uint64_t entry);

#pragma GCC visibility push(hidden)

// reset_pagemap.c
bool fizz_open_pagemap(void);
bool fizz_visit_pages(struct snapshot *shot, struct range range, page_visitor *visit,
                      void *context);
bool fizz_zero_pages(struct snapshot *shot, struct range range);
long fizz_count_faults(void);

// reset_watch.c
void fizz_find_shadow(struct snapshot *shot);
void fizz_watch_writes(struct snapshot *shot, struct range range);
void fizz_watch_shadow(struct snapshot *shot, struct range mapping);

// reset_areas.c
bool fizz_list_areas(const struct state *s, struct snapshot *shot);
struct area *fizz_area_around(struct snapshot *shot, struct range range);

// reset_twin.c
bool fizz_start_twin(void);
bool fizz_ask_twin(const uintptr_t *pages, uint32_t count);
bool fizz_read_from_twin(void *to);

// reset_pages.c
void fizz_map_copies(struct snapshot *shot);
bool fizz_restore_pages(struct snapshot *shot);
bool fizz_restores_too_much(const struct snapshot *shot);

// reset_mappings.c
bool fizz_reserve_spare_areas(struct snapshot *shot);
long fizz_change_mappings(struct snapshot *shot, const struct call *call);
bool fizz_restore_mappings(struct snapshot *shot);

// reset_descriptors.c
bool fizz_list_descriptors(struct snapshot *shot);
struct range fizz_free_descriptors(const struct snapshot *shot);
long fizz_change_descriptor(struct snapshot *shot, const struct call *call, int number);
bool fizz_restore_descriptors(struct snapshot *shot);

// reset_signals.c
void fizz_save_signals(struct snapshot *shot);
long fizz_change_action(struct snapshot *shot, const struct call *call);
bool fizz_restore_signals(struct snapshot *shot);

// reset_files.c
long fizz_change_files(struct state *s, const struct call *call);

// reset_filter.c
bool fizz_can_filter(void);
bool fizz_filter_calls(const struct state *s, const struct snapshot *shot);

// reset_calls.c
void fizz_catch_calls(void);

// reset_warm.c
void fizz_warm_libraries(struct state *s);

#pragma GCC visibility pop

// Makes a system call, and returns the negative error number if it fails.
#define KERNEL(number, ...) fizz_call_kernel(number, (const long[CALL_ARGUMENTS]){__VA_ARGS__})

INLINE long perform(const struct call *call) {
  return fizz_call_kernel(call->number, call->arguments);
}

INLINE uintptr_t page_start(uintptr_t address) { return address & -(uintptr_t)PAGE; }
INLINE uintptr_t page_end(uintptr_t address) { return page_start(address + PAGE - 1); }
INLINE size_t range_size(struct range range) { return range.end - range.start; }

INLINE bool range_holds(struct range outer, struct range inner) {
  return outer.start <= inner.start && inner.end <= outer.end;
}

// A sanitizer's memcpy would check the bytes, and change its own record of them.
INLINE void copy_bytes(void *to, const void *from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size)::"memory");
}

#endif
