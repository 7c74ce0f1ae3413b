// Lists the memory that belongs to the snapshot: all private mappings that a run may write, but the
// runtime's own.
#include <stdlib.h>
#include <string.h>

#include "reset.h"
#include "snapshot.h"

static bool add_area(struct snapshot *shot, struct range range, enum area_kind kind) {
  if (range.start >= range.end) return true;
  if (kind != AREA_RESERVED) fizz_watch_writes(shot, range);
  struct area *next = shot->areas + shot->area_count;
  if (shot->area_count && next[-1].kind == kind && next[-1].range.end == range.start) {
    next[-1].range.end = range.end;
    return true;
  }
  if (shot->area_count == MOST_AREAS) return false;
  *next = (struct area){range, kind, range.start};
  shot->area_count++;
  return true;
}

// The first stack grows without a system call, as far as its limit or the mapping below it.
static uintptr_t lowest_stack_address(uintptr_t top, uintptr_t below) {
  struct rlimit64 limit;
  sys_prlimit(RLIMIT_STACK, NULL, &limit);
  return limit.rlim_cur < top - below ? page_start(top - limit.rlim_cur) : below;
}

// Leaves out the runtime's frames.
static bool add_stack(const struct state *s, struct snapshot *shot, struct range stack,
                      uintptr_t below) {
  uintptr_t lowest = s->stack ? s->stack : lowest_stack_address(stack.end, below);
  fizz_watch_shadow(shot, (struct range){lowest, stack.end});
  return add_area(shot, (struct range){lowest, shot->program_stack}, AREA_ANONYMOUS) &&
         add_area(shot, (struct range){page_end(shot->live_end), stack.end}, AREA_ANONYMOUS);
}

// A line is like "55d0-55d4 rw-p 00002000 fe:00 1234 /path", where 1234 is 0 if it has no file.
static bool add_line(const struct state *s, struct snapshot *shot, char *line, uintptr_t *below) {
  struct range range;
  range.start = strtoull(line, &line, 16);
  range.end = strtoull(line + 1, &line, 16);
  const char *access = line + 1;
  uintptr_t previous_end = *below;
  *below = range.end;
  if (range.start <= shot->program_stack && shot->program_stack < range.end)
    return add_stack(s, shot, range, previous_end);
  bool inaccessible = !strncmp(access, "---", 3);
  if (!inaccessible || range_size(range) <= SPARE_AREA_BYTES) fizz_watch_shadow(shot, range);
  if (access[3] != 'p' || fizz_is_own_memory(range.start)) return true;
  for (int column = 0; column < 3; column++) line = strchr(line + 1, ' ');
  bool anonymous = !strtoull(line, NULL, 10);
  if (anonymous && inaccessible) return add_area(shot, range, AREA_RESERVED);
  if (anonymous && !strncmp(access, "rw-", 3)) return add_area(shot, range, AREA_ANONYMOUS);
  return access[1] != 'w' || add_area(shot, range, AREA_OF_FILE);
}

// The room for copies is still free, and holds the text meanwhile.
bool fizz_list_areas(const struct state *s, struct snapshot *shot) {
  char *text = (char *)shot->copies, *end = text;
  int fd = sys_open("/proc/self/maps", O_RDONLY);
  ssize_t size;
  while ((size = sys_read(fd, end, (char *)shot->copies_end - end - 1)) > 0) end += size;
  sys_close(fd);
  *end = 0;
  fizz_find_shadow(shot);
  uintptr_t below = 0;
  for (char *line = text; line < end; line = strchrnul(line, '\n') + 1)
    if (!add_line(s, shot, line, &below)) return false;
  return !size && !shot->watches_too_much;
}

// Returns NULL unless one area holds the whole range.
struct area *fizz_area_around(struct snapshot *shot, struct range range) {
  uint32_t first = 0, end = shot->area_count;
  while (end - first > 1) {
    uint32_t middle = (first + end) / 2;
    if (shot->areas[middle].range.start <= range.start)
      first = middle;
    else
      end = middle;
  }
  return range_holds(shot->areas[first].range, range) ? &shot->areas[first] : NULL;
}
