// Spares LeakSanitizer's check where it can find nothing. Many libraries leave a few blocks behind
// after every input, such as the text of the last error, and keep them in a variable. Following
// those few pointers takes microseconds, and the check takes milliseconds.
#include <link.h>
#include <stdlib.h>

#include "endings.h"

WEAK void __asan_init(void);
WEAK int __asan_address_is_poisoned(const void *address);
WEAK int __sanitizer_get_ownership(const void *block);
WEAK size_t __sanitizer_get_allocated_size(const void *block);

// Guesses. A worker that exceeds one of them leaves all checks to LeakSanitizer.
enum { MOST_SURVIVORS = 1024, MOST_ALLOCATIONS = 1 << 16 };

// A block that a constructor or a run has allocated, and that is not freed.
struct survivor {
  uintptr_t start, end;
  bool reached;
};

// LeakSanitizer does not look for pointers in this mapping.
struct survivors {
  bool overflowed;
  uint32_t count, reached_count;
  struct survivor blocks[MOST_SURVIVORS];  // in ascending order
  uint16_t reached[MOST_SURVIVORS];  // indices of blocks, in the order in which they were reached
  uintptr_t allocations[MOST_ALLOCATIONS];  // those of the current run
};

// Only ASan waits before it hands out a freed block again, so only there can a balance be trusted.
void fizz_map_survivors(struct state *s) {
  if (__asan_init) s->survivors = fizz_map(0, sizeof *s->survivors, MAP_PRIVATE);
}

static bool is_tracking(const struct state *s) {
  return s->survivors && !s->snapshot && single_threaded() && !s->survivors->overflowed;
}

void fizz_note_allocation(struct state *s, const void *block) {
  uint32_t index = s->run.allocations++;
  if (is_tracking(s) && index < MOST_ALLOCATIONS)
    s->survivors->allocations[index] = (uintptr_t)block;
}

// The first block that ends after the address.
static uint32_t find_block(const struct survivors *all, uintptr_t address) {
  uint32_t low = 0, high = all->count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (all->blocks[middle].end <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

static void add_if_live(struct survivors *all, uintptr_t start) {
  if (!__sanitizer_get_ownership((void *)start)) return;
  uint32_t at = find_block(all, start);
  if (at < all->count && all->blocks[at].start == start) return;
  if (all->count == MOST_SURVIVORS) {
    all->overflowed = true;
    return;
  }
  for (uint32_t i = all->count++; i > at; i--) all->blocks[i] = all->blocks[i - 1];
  all->blocks[at] = (struct survivor){start, start + __sanitizer_get_allocated_size((void *)start)};
}

// Adds what the run has allocated. Not for one that is cut short, whose leaks are not its fault.
void fizz_update_survivors(struct state *s) {
  struct survivors *all = s->survivors;
  if (!is_tracking(s)) return;
  uint32_t earlier = all->count;
  all->count = 0;
  for (uint32_t i = 0; i < earlier; i++) add_if_live(all, all->blocks[i].start);
  all->overflowed = s->run.allocations > MOST_ALLOCATIONS;
  for (uint32_t i = 0; i < s->run.allocations && !all->overflowed; i++)
    add_if_live(all, all->allocations[i]);
}

// Says whether the word points into a survivor that nothing else has reached.
static bool reaches(struct survivors *all, const uintptr_t *word) {
  if (*word < all->blocks[0].start) return false;
  uint32_t at = find_block(all, *word);
  struct survivor *block = &all->blocks[at];
  if (at == all->count || *word < block->start || block->reached) return false;
  if (__asan_address_is_poisoned(word)) return false;
  block->reached = true;
  all->reached[all->reached_count++] = at;
  return true;
}

// Marks all that a variable leads to, and says whether that is anything new.
static bool follow(struct survivors *all, const uintptr_t *variable) {
  uint32_t next = all->reached_count;
  if (!reaches(all, variable)) return false;
  for (; next < all->reached_count; next++) {
    const struct survivor *block = &all->blocks[all->reached[next]];
    for (const uintptr_t *word = (uintptr_t *)block->start; (uintptr_t)(word + 1) <= block->end;
         word++)
      reaches(all, word);
  }
  return true;
}

static bool all_are_reached(const struct survivors *all) {
  return all->reached_count == all->count;
}

// The variables of a loaded file that a program header describes, or an empty range.
static struct range variables_of(const struct dl_phdr_info *file, const ElfW(Phdr) * header) {
  uintptr_t start = 0;
  if (header->p_type == PT_LOAD && header->p_flags & PF_W)
    start = file->dlpi_addr + header->p_vaddr;
  if (header->p_type == PT_TLS) start = (uintptr_t)file->dlpi_tls_data;
  if (!start) return (struct range){0};
  const uintptr_t whole_words = -sizeof(uintptr_t);
  return (struct range){(start + sizeof(uintptr_t) - 1) & whole_words,
                        (start + header->p_memsz) & whole_words};
}

// A root may have been in a library that this process has not loaded.
static int follow_known_roots(struct dl_phdr_info *file, size_t size, void *argument) {
  struct state *s = argument;
  for (int i = 0; i < file->dlpi_phnum; i++) {
    struct range variables = variables_of(file, &file->dlpi_phdr[i]);
    for (uint32_t j = 0; j < s->roots.count && j < MOST_ROOTS && variables.end; j++) {
      uintptr_t root = s->roots.addresses[j];
      if (root >= variables.start && root < variables.end) follow(s->survivors, (uintptr_t *)root);
    }
  }
  return all_are_reached(s->survivors);
}

static int seek_roots(struct dl_phdr_info *file, size_t size, void *argument) {
  struct state *s = argument;
  for (int i = 0; i < file->dlpi_phnum; i++) {
    struct range variables = variables_of(file, &file->dlpi_phdr[i]);
    for (uintptr_t at = variables.start; at < variables.end; at += sizeof at) {
      if (!follow(s->survivors, (uintptr_t *)at)) continue;
      s->roots.addresses[s->roots.count++ % MOST_ROOTS] = at;
      if (all_are_reached(s->survivors)) return true;
    }
  }
  return false;
}

// Whether variables lead to every survivor, so that none is a leak. False leaves that open.
bool fizz_survivors_are_reachable(struct state *s) {
  struct survivors *all = s->survivors;
  if (!is_tracking(s)) return false;
  all->reached_count = 0;
  for (uint32_t i = 0; i < all->count; i++) all->blocks[i].reached = false;
  if (!all->count || dl_iterate_phdr(follow_known_roots, s)) return true;
  // A search takes nearly as long as the check, so after each failure there are fewer.
  uint32_t failures = s->roots.failures++;
  if (failures & (failures - 1) || !dl_iterate_phdr(seek_roots, s)) return false;
  s->roots.failures = 0;
  return true;
}
