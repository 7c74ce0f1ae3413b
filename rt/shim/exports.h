// What an executable's runtime offers to the instrumented libraries that it loads.
//
// A library must link with --no-undefined and must work in a program without the runtime. So it
// has hidden functions of the runtime's names (shim.c), and needs only this table, as a weak
// symbol.
#ifndef FIZZ_EXPORTS_H
#define FIZZ_EXPORTS_H

#include <stdbool.h>
#include <stddef.h>

#include "server/target/abi/module.h"

// X(name, parameters, arguments) for each hook. Instrumented code calls it as __fizz_NAME.
#define FIZZ_HOOKS(X)                                                                            \
  X(hit, (uint8_t * counter, uint32_t frame), (counter, frame))                                  \
  X(hit32, (uint8_t * counter, uint32_t frame, uint32_t a, uint32_t b), (counter, frame, a, b))  \
  X(hit64, (uint8_t * counter, uint32_t frame, uint64_t a, uint64_t b), (counter, frame, a, b))  \
  X(hit128, (uint8_t * counter, uint32_t frame, uint64_t a, uint64_t b, uint64_t c, uint64_t d), \
    (counter, frame, a, b, c, d))                                                                \
  X(hit_buffers,                                                                                 \
    (uint8_t * counter, uint32_t frame, const uint8_t *a, const uint8_t *b, uintptr_t size),     \
    (counter, frame, a, b, size))                                                                \
  X(hit_case, (uint8_t * counter, uint32_t frame, int64_t value, const int64_t *labels),         \
    (counter, frame, value, labels))                                                             \
  X(error, (uint8_t * counter, uint32_t frame), (counter, frame))

// The runtime and the shim each define the hooks, as functions of the ordinary kind.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are declarators
#define FIZZ_DECLARE_HOOK(name, parameters, arguments) \
  __attribute__((visibility("hidden"))) void fizz_on_##name parameters;
FIZZ_HOOKS(FIZZ_DECLARE_HOOK)

struct sigaction;
typedef void (*fizz_handler)(int);

// X(result, name, original, parameters, arguments) for each function that the pass redirects.
#define FIZZ_REDIRECTS(X)                                                                        \
  X(void, exit, exit, (int status), (status))                                                    \
  X(void, exit_at_once, _exit, (int status), (status))                                           \
  X(void, abort, abort, (void), ())                                                              \
  X(void, assert_fail, __assert_fail,                                                            \
    (const char *text, const char *file, unsigned line, const char *function),                   \
    (text, file, line, function))                                                                \
  X(int, sigaction, sigaction, (int number, const struct sigaction *to, struct sigaction *from), \
    (number, to, from))                                                                          \
  X(fizz_handler, signal, signal, (int number, fizz_handler to), (number, to))                   \
  X(fizz_handler, sysv_signal, __sysv_signal, (int number, fizz_handler to), (number, to))       \
  X(int, pthread_create, pthread_create,                                                         \
    (void *thread, const void *attributes, void *(*function)(void *), void *argument),           \
    (thread, attributes, function, argument))                                                    \
  X(void *, malloc, malloc, (size_t size), (size))                                               \
  X(void *, calloc, calloc, (size_t count, size_t size), (count, size))                          \
  X(void *, realloc, realloc, (void *old, size_t size), (old, size))                             \
  X(void, free, free, (void *old), (old))                                                        \
  X(char *, strdup, strdup, (const char *text), (text))                                          \
  X(char *, strndup, strndup, (const char *text, size_t most), (text, most))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators
#define FIZZ_HOOK_FIELD(name, parameters, arguments) void(*name) parameters;
#define FIZZ_REDIRECT_FIELD(result, name, original, parameters, arguments) result(*name) parameters;
// NOLINTEND(bugprone-macro-parentheses)

struct fizz_exports {
  uint32_t size;  // of this table, which tells versions apart
  uint32_t *frame;
  // Says whether the runtime keeps the module.
  bool (*load)(struct fizz_module *module);
  void (*charge)(size_t size);
  void (*note_throw)(const void *type);
  const char *(*library_path)(const char *name);
  const uint8_t *has_stand_ins;
  void *(*stand_in)(void *callee, uint32_t call, uint32_t empty);
  FIZZ_HOOKS(FIZZ_HOOK_FIELD)
  FIZZ_REDIRECTS(FIZZ_REDIRECT_FIELD)
};

#endif
