// Makes a run's calls of brk, mmap and their relatives in a way that can be undone, and undoes
// them.
//
// A fault costs as much as clearing fifty pages. So new memory comes, where it can, from areas that
// were empty at the snapshot. After the run those are cleared and closed, and keep their pages.
// Memory that the run gives back is closed at once, so that a later access faults as it should.
#include <errno.h>

#include "reset.h"
#include "snapshot.h"

enum {
  // The pages of a larger range go back to the kernel.
  MOST_KEPT_BYTES = 2 * SPARE_AREA_BYTES,
  // Mapping all pages of a file up to this size takes about as long as reading the page map.
  MOST_POPULATED_BYTES = 1 << 20,
  // The flags of mmap that make no difference to anonymous memory.
  IDLE_FLAGS = MAP_NORESERVE | MAP_POPULATE | MAP_STACK,
  PRIVATE_ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS,
};

static void *reserve(uintptr_t address, size_t size, int flags) {
  return sys_mmap((void *)address, size, PROT_NONE, PRIVATE_ANONYMOUS | MAP_NORESERVE | flags, -1);
}

// One area is for the heap to grow into, as far as there is room, and one is for mmap.
bool fizz_reserve_spare_areas(struct snapshot *shot) {
  shot->first_break = shot->program_break = KERNEL(SYS_brk, 0);
  uintptr_t top = page_end(shot->first_break);
  size_t room = SPARE_AREA_BYTES;
  while (room && reserve(top, room, MAP_FIXED_NOREPLACE) == MAP_FAILED) room = page_start(room / 2);
  shot->highest_break = top + room;
  void *spare = reserve(0, SPARE_AREA_BYTES, 0);
  shot->spare_start = (uintptr_t)spare;
  return spare != MAP_FAILED;
}

static long set_access(struct range range, long access) {
  return KERNEL(SYS_mprotect, (long)range.start, (long)range_size(range), access);
}

static bool overlap(struct range a, struct range b) { return a.start < b.end && b.start < a.end; }

static bool was_changed(const struct snapshot *shot, struct range range) {
  for (uint32_t i = 0; i < shot->change_count; i++)
    if (overlap(shot->changes[i].range, range)) return true;
  return false;
}

// Returns the mapping of this run that holds the range, or NULL.
static struct change *new_mapping_around(struct snapshot *shot, struct range range) {
  for (struct change *change = shot->changes + shot->change_count; change-- > shot->changes;)
    if (change->kind == CHANGE_MAPPED && range_holds(change->range, range)) return change;
  return NULL;
}

// fizz_change_mappings has seen to room for it.
static void note_change(struct snapshot *shot, struct range range, enum change_kind kind) {
  fizz_watch_shadow(shot, range);
  for (uint32_t i = 0; i < shot->change_count && kind != CHANGE_MAPPED; i++) {
    struct range *known = &shot->changes[i].range;
    if (shot->changes[i].kind != kind || range.start > known->end || range.end < known->start)
      continue;
    if (range.start < known->start) known->start = range.start;
    if (range.end > known->end) known->end = range.end;
    return;
  }
  shot->changes[shot->change_count++] = (struct change){range, kind};
}

static bool stop_at_page(void *unused, uintptr_t page, uint64_t entry) { return false; }

// Returns the area that holds the range if that is anonymous, or reserved and was empty.
static const struct area *changeable_area(struct snapshot *shot, struct range range) {
  struct area *area = fizz_area_around(shot, range);
  if (!area || area->kind == AREA_OF_FILE) return NULL;
  if (area->kind == AREA_RESERVED && area->empty_end < range.end) {
    struct range unknown = {area->empty_end, range.end};
    if (!fizz_visit_pages(shot, unknown, stop_at_page, NULL)) return NULL;
    area->empty_end = range.end;
  }
  return area;
}

// Sets the access to memory that was there at the snapshot.
static long protect(struct snapshot *shot, struct range range, long access) {
  const struct area *area = changeable_area(shot, range);
  if (!area) return REFUSED;
  note_change(shot, range, area->kind == AREA_RESERVED ? CHANGE_OPENED : CHANGE_PROTECTED);
  return set_access(range, access);
}

// Makes such memory as if it had just been mapped.
static long renew(struct snapshot *shot, struct range range, long access) {
  const struct area *area = changeable_area(shot, range);
  if (!area) return REFUSED;
  bool changed = was_changed(shot, range), was_writable = area->kind == AREA_ANONYMOUS;
  long failure = changed || !was_writable ? protect(shot, range, READ_WRITE) : 0;
  if (failure) return failure;
  if ((changed || was_writable) && !fizz_zero_pages(shot, range)) return REFUSED;
  return access == READ_WRITE ? 0 : protect(shot, range, access);
}

static long move_break_within_area(struct snapshot *shot, uintptr_t from, uintptr_t to) {
  if (from < to) return renew(shot, (struct range){from, to}, READ_WRITE);
  return from > to ? protect(shot, (struct range){to, from}, PROT_NONE) : 0;
}

// The kernel's own break stays where it is.
static long move_break(struct snapshot *shot, uintptr_t wanted) {
  if (!wanted) return (long)shot->program_break;
  if (wanted > shot->highest_break) return REFUSED;
  uintptr_t from = page_end(shot->program_break), to = page_end(wanted);
  uintptr_t first = page_end(shot->first_break);
  uintptr_t via = (from < first) != (to < first) ? first : from;
  long failure = move_break_within_area(shot, from, via);
  if (!failure) failure = move_break_within_area(shot, via, to);
  if (failure == REFUSED) return REFUSED;
  if (!failure) shot->program_break = wanted;
  return (long)shot->program_break;
}

// Takes the faults of reading a small file now, when they are known to be no writes.
static void populate(struct snapshot *shot, struct call *call, long *result) {
  long faults = fizz_count_faults();
  call->arguments[3] |= MAP_POPULATE;
  *result = perform(call);
  shot->faults += fizz_count_faults() - faults;
}

static long map_anew(struct snapshot *shot, struct call call) {
  size_t size = page_end(call.arguments[1]);
  long result, access = call.arguments[2], flags = call.arguments[3];
  if (!(flags & MAP_ANONYMOUS) && access == PROT_READ && size <= MOST_POPULATED_BYTES)
    populate(shot, &call, &result);
  else
    result = perform(&call);
  if (!is_error(result)) note_change(shot, (struct range){result, result + size}, CHANGE_MAPPED);
  return result;
}

static long map(struct snapshot *shot, const struct call *call, struct range range) {
  long access = call->arguments[2], flags = (int)call->arguments[3] & ~IDLE_FLAGS;
  if (flags & MAP_GROWSDOWN) return REFUSED;
  if (flags & MAP_FIXED) {
    if (new_mapping_around(shot, range)) return perform(call);
    if (flags != (PRIVATE_ANONYMOUS | MAP_FIXED)) return REFUSED;
  } else {
    size_t size = range_size(range);
    bool is_plain = !range.start && flags == PRIVATE_ANONYMOUS && access == READ_WRITE;
    if (!is_plain || size > SPARE_AREA_BYTES - shot->spare_used) return map_anew(shot, *call);
    range.start = shot->spare_start + shot->spare_used;
    range.end = range.start + size;
    shot->spare_used += size;
  }
  long failure = renew(shot, range, access);
  return failure ? failure : (long)range.start;
}

static long unmap(struct snapshot *shot, const struct call *call, struct range range) {
  struct change *mapping = new_mapping_around(shot, range);
  if (!mapping) return protect(shot, range, PROT_NONE);
  if (range_holds(range, mapping->range)) *mapping = shot->changes[--shot->change_count];
  return perform(call);
}

// Memory from the snapshot is moved by copying.
static long move(struct snapshot *shot, struct range range, size_t size) {
  struct call call = {SYS_MMAP, {0, (long)size, READ_WRITE, PRIVATE_ANONYMOUS, -1}};
  if (shot->protects || !changeable_area(shot, range)) return REFUSED;
  long moved = map(shot, &call, (struct range){0, size});
  if (moved == REFUSED || is_error(moved)) return moved;
  copy_bytes((void *)moved, (void *)range.start, range_size(range));
  return protect(shot, range, PROT_NONE) ? REFUSED : moved;
}

static long remap(struct snapshot *shot, const struct call *call, struct range range) {
  size_t size = page_end(call->arguments[2]);
  if ((int)call->arguments[3] != MREMAP_MAYMOVE || !size) return REFUSED;
  if (new_mapping_around(shot, range)) {
    long moved = perform(call);
    if (is_error(moved)) return moved;
    struct change *old = new_mapping_around(shot, range);
    if (range_holds(range, old->range)) *old = shot->changes[--shot->change_count];
    note_change(shot, (struct range){moved, moved + size}, CHANGE_MAPPED);
    return moved;
  }
  if (size > range_size(range)) return move(shot, range, size);
  struct range tail = {range.start + size, range.end};
  return range_size(tail) && protect(shot, tail, PROT_NONE) ? REFUSED : (long)range.start;
}

static long advise(struct snapshot *shot, const struct call *call, struct range range) {
  switch ((int)call->arguments[2]) {
    case MADV_NORMAL:
    case MADV_RANDOM:
    case MADV_SEQUENTIAL:
    case MADV_WILLNEED:
    case MADV_FREE:
    case MADV_HUGEPAGE:
    case MADV_NOHUGEPAGE:
    case MADV_DONTDUMP:
    case MADV_DODUMP:
      return 0;  // the kernel too may ignore these
    case MADV_DONTNEED:
      break;
    default:
      return REFUSED;
  }
  if (new_mapping_around(shot, range)) return perform(call);
  const struct area *area = changeable_area(shot, range);
  if (area && area->kind == AREA_RESERVED) return perform(call);
  return area && !was_changed(shot, range) && fizz_zero_pages(shot, range) ? 0 : REFUSED;
}

long fizz_change_mappings(struct snapshot *shot, const struct call *call) {
  enum { MOST_CHANGES_A_CALL = 4 };
  if (shot->change_count > MOST_CHANGES - MOST_CHANGES_A_CALL) return REFUSED;
  uintptr_t start = call->arguments[0];
  if (call->number == SYS_brk) return move_break(shot, start);
  struct range range = {start, start + page_end(call->arguments[1])};
  if (range.end <= start || start % PAGE) {
    // Without an address, the kernel can only refuse such a size.
    return call->number == SYS_MMAP && !start ? perform(call) : REFUSED;
  }
  switch (call->number) {
    case SYS_MMAP:
      return map(shot, call, range);
    case SYS_munmap:
      return unmap(shot, call, range);
    case SYS_mremap:
      return remap(shot, call, range);
    case SYS_madvise:
      return advise(shot, call, range);
    default:
      if (new_mapping_around(shot, range)) return perform(call);
      shot->protects = true;
      return protect(shot, range, call->arguments[2]);
  }
}

static bool close_empty(struct snapshot *shot, struct range range) {
  long size = (long)range_size(range);
  bool cleared = range_size(range) > MOST_KEPT_BYTES
                     ? !KERNEL(SYS_madvise, (long)range.start, size, MADV_DONTNEED)
                     : !set_access(range, READ_WRITE) && fizz_zero_pages(shot, range);
  return cleared && !set_access(range, PROT_NONE);
}

static bool undo(struct snapshot *shot, struct change change) {
  if (change.kind == CHANGE_OPENED) return close_empty(shot, change.range);
  if (change.kind == CHANGE_PROTECTED) return !set_access(change.range, READ_WRITE);
  return !KERNEL(SYS_munmap, (long)change.range.start, (long)range_size(change.range));
}

// Returns false if only a new worker will do.
bool fizz_restore_mappings(struct snapshot *shot) {
  while (shot->change_count)
    if (!undo(shot, shot->changes[--shot->change_count])) return false;
  shot->program_break = shot->first_break;
  shot->spare_used = 0;
  shot->protects = false;
  return true;
}
