// Ends a run at a sanitizer's report, holds its heap to the memory limit, and looks for leaks.
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

WEAK void __sanitizer_set_death_callback(void (*callback)(void));
WEAK void __sanitizer_set_report_fd(void *fd);
WEAK int __sanitizer_install_malloc_and_free_hooks(void (*)(const void *, size_t),
                                                   void (*)(const void *));
WEAK size_t __sanitizer_get_current_allocated_bytes(void);
WEAK int __lsan_do_recoverable_leak_check(void);

enum {
  // Asking for the heap's size takes a lock, so it is done once for this much.
  BYTES_PER_QUESTION = 1 << 20,
  // A check takes as long as a thousand runs.
  MOST_RUNS_PER_CHECK = 1 << 14,
  REPORT_BYTES = 32 << 10,
  DEAD_STACK_BYTES = 16 << 10,
};

bool fizz_sanitized(void) { return __sanitizer_set_death_callback; }

bool fizz_sanitizer_has_heap(void) { return __sanitizer_get_current_allocated_bytes; }

static void on_death(void) {
  struct state *s = fizz_state;
  if (!s || !s->running) return;
  if (!s->checking_leaks) fizz_end(FIZZ_SANITIZED, 0, 0);
  // The check itself failed, as it does where ptrace is forbidden.
  s->cannot_check_leaks = true;
  _exit(0);
}

static void on_malloc(const void *block, size_t size) {
  struct state *s = fizz_state;
  if (!s || !s->running) return;
  __atomic_fetch_add(&s->run.blocks, 1, __ATOMIC_RELAXED);
  if ((s->unasked_bytes += size) < BYTES_PER_QUESTION) return;
  s->unasked_bytes = 0;
  if (__sanitizer_get_current_allocated_bytes() > s->data_bytes + s->batch.max_memory)
    fizz_exhaust_memory();
}

static void on_free(const void *block) {
  struct state *s = fizz_state;
  if (s && s->running) __atomic_fetch_sub(&s->run.blocks, 1, __ATOMIC_RELAXED);
}

// A leak seldom comes without new coverage, so the other runs are checked ever more rarely.
static bool check_is_due(struct state *s) {
  if (!s->setup.quiet || s->repeating || fizz_covers_news(s)) return true;
  if (!s->setup.in_process && (s->batch.mode == FIZZ_TRACE || s->batch.all_hits)) return true;
  if (s->unchecked_runs++ < s->runs_per_check) return false;
  s->unchecked_runs = 0;
  if (s->runs_per_check < MOST_RUNS_PER_CHECK) s->runs_per_check += s->runs_per_check / 2 + 1;
  return true;
}

// The place of a leak is where its first block was allocated. Frames are lines like "#1 0x5a3 ...".
static uint64_t locate_leak(struct state *s, char *report) {
  struct walk walk = {0};
  char *line = strstr(report, "    #0 ");
  while (line && !strncmp(line, "    #", 5)) {
    strtoul(line + 5, &line, 10);
    if (!fizz_add_frame(&walk, strtoul(line, &line, 16))) break;
    if ((line = strchr(line, '\n'))) line++;
  }
  s->run.has_stack = true;
  return walk.place;
}

static __attribute__((noinline)) void check_leaks(struct state *s) {
  int fd = memfd_create("leaks", MFD_CLOEXEC);
  if (fd < 0) return;
  __sanitizer_set_report_fd((void *)(intptr_t)fd);
  s->checking_leaks = true;
  bool leaked = __lsan_do_recoverable_leak_check();
  s->checking_leaks = false;
  __sanitizer_set_report_fd((void *)STDERR_FILENO);
  if (leaked) {
    char *report = fizz_map(0, REPORT_BYTES, MAP_PRIVATE);
    for (ssize_t size, at = 0; (size = pread(fd, report, REPORT_BYTES, at)) > 0; at += size) {
      if (!at) fizz_set_ending(s, FIZZ_SANITIZED, 0, locate_leak(s, report));
      if (write(STDERR_FILENO, report, size) < 0) break;
    }
    s->suspect |= s->runs_here > 1;  // the blocks may be an earlier run's
    fizz_end(FIZZ_SANITIZED, 0, 0);
  }
  close(fd);
}

// The check's own frames would lie over the program's, and keep its dead pointers alive.
static __attribute__((noinline)) void wipe_dead_frames(void) {
  uintptr_t dead[DEAD_STACK_BYTES / sizeof(uintptr_t)];
  explicit_bzero(dead, sizeof dead);
}

// Called when the program is done with an input.
void fizz_check_leaks(void) {
  struct state *s = fizz_state;
  if (!s || !__lsan_do_recoverable_leak_check || s->run.blocks <= 0 || s->cannot_check_leaks)
    return;
  if (!check_is_due(s)) return;
  wipe_dead_frames();
  check_leaks(s);
}

void fizz_watch_sanitizers(struct state *s) {
  if (!fizz_sanitized()) return;
  __sanitizer_set_death_callback(on_death);
  if (!fizz_sanitizer_has_heap()) return;
  s->data_bytes = __sanitizer_get_current_allocated_bytes();
  __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
  (void)atexit(fizz_check_leaks);
}
