// Starts the sanitizers, reads their settings, and tells MemorySanitizer what the runtime writes.
#include <stdio.h>

#include "base.h"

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

// A sanitizer must read its files before the runtime changes the working folder. All but
// MemorySanitizer have done so by now.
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
