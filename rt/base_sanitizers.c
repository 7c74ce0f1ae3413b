// Works with the sanitizers: ends a run at their report, and holds their heap to the memory limit.
#include <stdio.h>
#include <string.h>

#include "runtime.h"

WEAK void __sanitizer_set_death_callback(void (*callback)(void));
WEAK void __sanitizer_set_report_fd(void *fd);
WEAK int __sanitizer_install_malloc_and_free_hooks(void (*)(const void *, size_t),
                                                   void (*)(const void *));
WEAK size_t __sanitizer_get_current_allocated_bytes(void);
WEAK void __msan_init(void);
WEAK void __msan_unpoison(const void *start, size_t size);
WEAK void __msan_unpoison_param(size_t count);
WEAK void __msan_scoped_enable_interceptor_checks(void);
WEAK void __msan_scoped_disable_interceptor_checks(void);

// The functions through which a program configures its sanitizers.
#define SETTINGS(X)              \
  X(__asan_default_options)      \
  X(__asan_default_suppressions) \
  X(__lsan_default_options)      \
  X(__lsan_default_suppressions) \
  X(__msan_default_options)      \
  X(__tsan_default_options)      \
  X(__tsan_default_suppressions) \
  X(__ubsan_default_options)
#define DECLARE(name) WEAK const char *name(void);
SETTINGS(DECLARE)

enum {
  // Asking for the heap's size takes a lock, so it is done once for this much.
  BYTES_PER_QUESTION = 1 << 20,
  REPORT_BYTES = 1 << 20,
};

bool fizz_sanitized(void) { return __sanitizer_set_death_callback; }

bool fizz_sanitizer_has_heap(void) { return __sanitizer_get_current_allocated_bytes; }

// MemorySanitizer does not see the runtime's writes. So it must not check the runtime's calls of
// the C library, and must be told that what the runtime hands to the program is set.
void fizz_enter_program(int arguments) {
  if (LIKELY(!__msan_unpoison_param)) return;
  __msan_scoped_enable_interceptor_checks();
  __msan_unpoison_param(arguments);
}

void fizz_leave_program(void) {
  if (__msan_scoped_disable_interceptor_checks) __msan_scoped_disable_interceptor_checks();
}

void fizz_mark_initialized(const void *start, size_t size) {
  if (__msan_unpoison) __msan_unpoison(start, size);
}

// The others have started by now. Each must read its files while relative paths still hold.
void fizz_start_sanitizers(void) {
  if (__msan_init) __msan_init();
  fizz_leave_program();
}

void fizz_describe_sanitizers(struct state *s) {
#define ENTRY(name) {#name, name},
  const struct { const char *name, *(*function)(void); } settings[] = {SETTINGS(ENTRY)};
  char *to = s->region->options, *end = to + sizeof s->region->options - 1;
  for (size_t i = 0; i < sizeof settings / sizeof *settings && to < end; i++) {
    const char *text = settings[i].function ? settings[i].function() : NULL;
    if (text && *text) to += snprintf(to, end - to, "%s=%s", settings[i].name, text) + 1;
  }
}

// Reports are read from a file of their own, wherever the program or its options send the rest.
void fizz_divert_reports(int fd) {
  if (__sanitizer_set_report_fd) __sanitizer_set_report_fd((void *)(intptr_t)fd);
}

bool fizz_has_report(void) { return sys_lseek(REPORT_FD, 0, SEEK_CUR) > 0; }

// The text lasts until the next call.
char *fizz_read_report(struct state *s) {
  if (!s->report) s->report = fizz_map(0, REPORT_BYTES + 1, MAP_PRIVATE);
  ssize_t size = sys_read_from_start(REPORT_FD, s->report, REPORT_BYTES);
  s->report[size < 0 ? 0 : size] = 0;
  return s->report;
}

// Moves the report into the run's notes, and to standard error.
void fizz_take_report(struct state *s) {
  if (!fizz_has_report()) return;
  const char *text = fizz_read_report(s);
  size_t size = strlen(text);
  uint8_t *note = fizz_add_note(s, FIZZ_NOTE_REPORT, size);
  if (note) memcpy(note, text, size);
  if (!s->setup.quiet) sys_write(STDERR_FILENO, text, size);
  sys_ftruncate(REPORT_FD, 0);
  sys_lseek(REPORT_FD, 0, SEEK_SET);
}

static void on_death(void) {
  struct state *s = fizz_state;
  if (!s || !s->running) return;
  if (!s->busy) fizz_end(FIZZ_SANITIZED, 0, 0);
  // A leak check has itself failed, as it does where ptrace is forbidden.
  s->cannot_check_leaks = s->run.ended = true;
  sys_exit(0);
}

// LeakSanitizer alone does not count its heap, but has no shadow among its resident pages either.
static uint64_t heap_bytes(void) {
  uint64_t counted = __sanitizer_get_current_allocated_bytes();
  return counted ? counted : fizz_read_number("/proc/self/statm", 2) * PAGE;
}

static uint32_t hash_block(const void *block) { return mix((uintptr_t)block >> 3); }

static void on_malloc(const void *block, size_t size) {
  struct state *s = fizz_state;
  if (!s || !s->running || s->busy) return;
  __atomic_fetch_add(&s->run.balance, hash_block(block), __ATOMIC_RELAXED);
  s->unasked_bytes += size;
  if (s->unasked_bytes < BYTES_PER_QUESTION) return;
  s->unasked_bytes = 0;
  if (size > s->batch.max_memory || heap_bytes() > s->data_bytes + s->batch.max_memory)
    fizz_exhaust_memory(0);
}

static void on_free(const void *block) {
  struct state *s = fizz_state;
  if (s && s->running) __atomic_fetch_sub(&s->run.balance, hash_block(block), __ATOMIC_RELAXED);
}

void fizz_watch_sanitizers(struct state *s) {
  if (!fizz_sanitized()) return;
  __sanitizer_set_death_callback(on_death);
  if (!fizz_sanitizer_has_heap()) return;
  s->data_bytes = heap_bytes();
  __sanitizer_install_malloc_and_free_hooks(on_malloc, on_free);
}
