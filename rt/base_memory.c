// The runtime's own memory, which never comes from the program's heap, and its descriptors.
#include <stdio.h>
#include <stdlib.h>

#include "base.h"

// For the stacks of threads, and what the allocator keeps.
enum { SPARE_BYTES = 64 << 20 };

static const char NO_MEMORY[] = "fizz runtime: cannot map memory; check ulimit -v";

void fizz_fail(const char *what) {
  perror(what);
  sys_exit(2);
}

// The private mappings made here, which a snapshot leaves out. The runtime has a few dozen.
// Only a judge, which has no snapshot, makes one for each thread and can fill the list.
enum { MOST_OWN_MAPPINGS = 255 };
static struct own_memory {
  uint32_t count;
  struct range ranges[MOST_OWN_MAPPINGS];
} * own;

static void note_own_memory(void *start, size_t size) {
  if (!own)
    own = sys_mmap(NULL, sizeof *own, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (own == MAP_FAILED) fizz_fail(NO_MEMORY);
  uint32_t index = __atomic_fetch_add(&own->count, 1, __ATOMIC_RELAXED);
  if (index < MOST_OWN_MAPPINGS)
    own->ranges[index] = (struct range){(uintptr_t)start, (uintptr_t)start + size};
}

bool fizz_is_own_memory(uintptr_t address) {
  for (uint32_t i = 0; i < own->count && i < MOST_OWN_MAPPINGS; i++)
    if (address >= own->ranges[i].start && address < own->ranges[i].end) return true;
  return false;
}

// What is mapped during a run is kept in variables that a snapshot restores. So it must be taken
// back too, and is mapped in the program's way, by the C library's own syscall.
static void *map(void *address, size_t size, int access, int flags, int fd) {
  const struct state *s = fizz_state;
  if (!s || !s->snapshot || !s->running) return sys_mmap(address, size, access, flags, fd);
  return (void *)(syscall)(SYS_MMAP, address, size, (long)access, (long)flags, (long)fd, 0L);
}

void fizz_map_at(void *address, size_t size, int flags, int fd) {
  if (map(address, size, PROT_READ | PROT_WRITE, flags | MAP_FIXED, fd) == MAP_FAILED)
    fizz_fail(NO_MEMORY);
  if (flags & MAP_PRIVATE) note_own_memory(address, size);
}

// A page on each side makes an overflow of a neighbouring block fault before it gets here.
void *fizz_map(uintptr_t hint, size_t size, int sharing) {
  uint8_t *fenced = map((void *)(hint ? hint - PAGE : 0), size + 2 * PAGE + 1, PROT_NONE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  if (fenced == MAP_FAILED) fizz_fail(NO_MEMORY);
  fizz_map_at(fenced + PAGE, size + 1, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1);
  return fenced + PAGE;
}

void fizz_move_descriptor(int from, int to) {
  if (sys_dup3(from, to, O_CLOEXEC) < 0) fizz_fail("fizz runtime: cannot open a descriptor");
  sys_close(from);
}

// Reads a file of /proc that is a row of numbers. The first column is 1, and a missing one reads 0.
uint64_t fizz_read_number(const char *path, int column) {
  char text[256] = {0}, *at = text;
  int fd = sys_open(path, O_RDONLY);
  uint64_t number = 0;
  if (sys_read(fd, text, sizeof text - 1) > 0)
    while (column--) number = strtoull(at, &at, 10);
  sys_close(fd);
  return number;
}

// What counts against RLIMIT_DATA now.
uint64_t fizz_data_bytes(void) { return fizz_read_number("/proc/self/statm", 6) * PAGE; }

// Has the kernel enforce the batch's memory limit. The arena checks the limit itself. So does the
// hook on a sanitizer's heap, as the kernel would count the sanitizer's terabytes of shadow memory.
void fizz_limit_memory(struct state *s) {
  if (s->reset.has_arena || fizz_sanitizer_has_heap() || s->limited_to == s->batch.max_memory)
    return;
  s->limited_to = s->batch.max_memory;
  struct rlimit64 limit;
  sys_prlimit(RLIMIT_DATA, NULL, &limit);
  uint64_t most = s->data_bytes + SPARE_BYTES + s->batch.max_memory;
  limit.rlim_cur = most < limit.rlim_max ? most : limit.rlim_max;
  sys_prlimit(RLIMIT_DATA, &limit, NULL);
}
