// Stands in for the runtime in a shared library, and in a program without the C library. All that
// it defines is hidden, and all that it needs is weak.
#include "exports.h"
#include "probes.h"

#define WEAK __attribute__((weak, visibility("default")))

extern const struct fizz_exports __fizz_exports WEAK;

// Null until the first module has loaded, and for good in a program that fizz is not running.
static const struct fizz_exports *runtime;

uint32_t __fizz_frame;
uint32_t *__fizz_frame_address = &__fizz_frame;
uint8_t __fizz_has_stand_ins;

void __fizz_register(struct fizz_module *module) {
  const struct fizz_exports *exports = &__fizz_exports;
  if (!exports || exports->size != sizeof *exports || !exports->load(module)) return;
  runtime = exports;
  __fizz_frame_address = exports->frame;
  __fizz_has_stand_ins = *exports->has_stand_ins;
}

void *__fizz_stand_in(void *callee, uint32_t call, uint32_t empty) {
  return runtime->stand_in(callee, call, empty);
}

void __fizz_charge(size_t size) {
  if (runtime) runtime->charge(size);
}

void __fizz_note_throw(const void *type) {
  if (runtime) runtime->note_throw(type);
}

// In a library, AFL++'s loop runs once.
int __afl_persistent_loop(unsigned turns) {
  static bool entered;
  return entered = !entered;
}

const char *__fizz_library_path(const char *name) {
  return runtime ? runtime->library_path(name) : name;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators
#define HOOK(name, parameters, arguments) \
  void fizz_on_##name parameters {        \
    if (runtime)                          \
      runtime->name arguments;            \
    else                                  \
      *counter = 0;                       \
  }
FIZZ_HOOKS(HOOK)

// These are tail calls, so the runtime sees the library's code as its caller.
#define REDIRECT(result, name, original, parameters, arguments)     \
  extern result original_##name parameters __asm__(#original) WEAK; \
  result __fizz_##name parameters { return (runtime ? runtime->name : original_##name)arguments; }
FIZZ_REDIRECTS(REDIRECT)
// NOLINTEND(bugprone-macro-parentheses)

static IN_REGISTERS uint8_t *report_probe(uint8_t *counter, uint32_t left, uint32_t right) {
  fizz_on_hit32(counter, *__fizz_frame_address, left, right);
  return counter;
}
