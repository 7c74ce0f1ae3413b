// Saves the program's global variables and the library state that it uses, and puts them back.
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <xmmintrin.h>

#include "base.h"

enum {
  // Below this, copying everything is cheaper than finding out what changed.
  COPIED_BYTES = 16 << 10,
  // A page that was written once is restored after every run. Start afresh after this many runs.
  RUNS_PER_EPOCH = 4096,
  // Below this, copying zeros is cheaper than giving pages back and faulting them in again.
  DROPPED_BYTES = 256 << 10,
};

extern uint8_t __data_start[], _edata[], _end[];

// A restore copies all of the program's data but the pages from `first` to `last`. Those are
// handled in one of two ways:
//  - Protected: they are read-only until written, and only the written ones are copied.
//  - Dropped: they are the longest stretch of zeros, and go back to the system after each run.
struct saved_variables {
  uint8_t *copy, *first, *last;
  uint32_t written_count, runs;
  bool dropped;
  uint8_t *locals, *locals_copy;  // a harness's thread-local variables
  size_t locals_size;
  uint32_t sse_modes;
  uint16_t x87_modes;
  uint8_t *written[];
};

// Set before the copy is taken, so restoring keeps it.
static struct saved_variables *kept;

static void restore_range(uint8_t *from, const uint8_t *to) {
  memcpy(from, kept->copy + (from - __data_start), to - from);
}

static void protect_pages(void) {
  sys_mprotect(kept->first, kept->last - kept->first, PROT_READ);
  kept->written_count = kept->runs = 0;
}

static void find_zeros(void) {
  static const uint8_t zeros[PAGE];
  uint8_t *from = _edata + -(uintptr_t)_edata % PAGE;
  for (uint8_t *page = from; page + PAGE <= _end; page += PAGE) {
    if (memcmp(page, zeros, PAGE)) {
      from = page + PAGE;
    } else if (page - from >= DROPPED_BYTES && page - from >= kept->last - kept->first) {
      kept->first = from;
      kept->last = page + PAGE;
    }
  }
}

// The first object is the executable.
static int copy_thread_locals(struct dl_phdr_info *info, size_t size, void *unused) {
  for (int i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_TLS && info->dlpi_tls_data)
      kept->locals_size = info->dlpi_phdr[i].p_memsz;
  if (!kept->locals_size) return 1;
  kept->locals = info->dlpi_tls_data;
  kept->locals_copy = fizz_map(0, kept->locals_size, MAP_PRIVATE);
  memcpy(kept->locals_copy, kept->locals, kept->locals_size);
  return 1;
}

static uint16_t x87_modes(void) {
  uint16_t modes;
  __asm__ volatile("fnstcw %0" : "=m"(modes));
  return modes;
}

// A read system call fails on a protected page, so `may_protect` is only for a program that makes
// none. Only a worker may protect pages.
void fizz_save_variables(bool may_protect) {
  size_t size = _end - __data_start;
  kept = fizz_map(0, sizeof *kept + size / PAGE * sizeof(void *), MAP_PRIVATE);
  kept->copy = fizz_map(0, size, MAP_PRIVATE);
  kept->first = kept->last = _end;
  kept->dropped = !may_protect;
  kept->sse_modes = _mm_getcsr();
  kept->x87_modes = x87_modes();
  if (kept->dropped) {
    find_zeros();
  } else if (size > COPIED_BYTES) {
    kept->first = __data_start + -(uintptr_t)__data_start % PAGE;
    kept->last = _end - (uintptr_t)_end % PAGE;
    protect_pages();
  }
  memcpy(kept->copy, __data_start, kept->first - __data_start);
  memcpy(kept->copy + (kept->last - __data_start), kept->last, _end - kept->last);
}

// Adds the thread-local variables to what is saved.
void fizz_save_thread_locals(void) { dl_iterate_phdr(copy_thread_locals, NULL); }

// Says whether a fault was only the first write to a protected page, and lets that write go on.
bool fizz_first_write(uintptr_t address) {
  if (!kept || address < (uintptr_t)kept->first || address >= (uintptr_t)kept->last) return false;
  if (kept->written_count >= (size_t)(kept->last - kept->first) / PAGE) return false;
  uint8_t *page = kept->first + (address - (uintptr_t)kept->first) / PAGE * PAGE;
  memcpy(kept->copy + (page - __data_start), page, PAGE);
  kept->written[kept->written_count++] = page;
  return sys_mprotect(page, PAGE, PROT_READ | PROT_WRITE) == 0;
}

// A program can set the modes without any call, so they are compared after every run.
static void restore_floating_point(const struct state *s, const struct saved_variables *saved) {
  if (s->module_flags & FIZZ_USES_FENV || x87_modes() != saved->x87_modes)
    __asm__ volatile("fninit; fldcw %0" ::"m"(saved->x87_modes));
  if (_mm_getcsr() != saved->sse_modes) _mm_setcsr(saved->sse_modes);
}

void fizz_restore_variables(struct state *s) {
  // Held in a register: the copy overwrites the variable, which the program may have damaged.
  struct saved_variables *saved = kept;
  restore_range(__data_start, saved->first);
  if (saved->first != saved->last) {
    restore_range(saved->last, _end);
    for (uint32_t i = 0; i < saved->written_count; i++)
      restore_range(saved->written[i], saved->written[i] + PAGE);
    if (saved->dropped)
      sys_drop_pages(saved->first, saved->last - saved->first);
    else if (++saved->runs == RUNS_PER_EPOCH)
      protect_pages();
  }
  if (saved->locals) memcpy(saved->locals, saved->locals_copy, saved->locals_size);
#ifdef __i386__
  // Calling a floating-point function as if it returned int leaves its result on the x87's stack.
  __asm__ volatile("emms");
#endif
  restore_floating_point(s, saved);
  if (s->module_flags & (FIZZ_USES_ARGUMENTS | FIZZ_USES_ENVIRONMENT)) fizz_restore_arguments();
  if (s->module_flags & FIZZ_USES_RAND) srand(1);
  errno = 0;
}
