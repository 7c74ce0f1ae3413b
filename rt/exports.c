// The runtime's side of shim/exports.h.
#include "shim/exports.h"

#include <stdlib.h>

#include "runtime.h"

// For position-independent code that ends up in the executable.
uint32_t *__fizz_frame_address = &__fizz_frame;

static bool started_by_fizz;

// The variable is removed before main.
__attribute__((constructor)) static void note_start(void) {
  started_by_fizz = getenv(FIZZ_ENVIRONMENT);
}

// A program that runs alone may unload its libraries, so the runtime must not know of them.
static bool load(struct fizz_module *module) {
  if (!started_by_fizz && !getenv(FIZZ_ENVIRONMENT)) return false;
  __fizz_register(module);
  return true;
}

void __fizz_charge(size_t size);
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are declarators
#define DECLARE(result, name, original, parameters, arguments) result __fizz_##name parameters;
FIZZ_REDIRECTS(DECLARE)

#define HOOK(name, ...) .name = __fizz_##name,
#define REDIRECT(result, name, ...) .name = __fizz_##name,

const struct fizz_exports __fizz_exports = {.size = sizeof(struct fizz_exports),
                                            .frame = &__fizz_frame,
                                            .load = load,
                                            .charge = __fizz_charge,
                                            FIZZ_HOOKS(HOOK) FIZZ_REDIRECTS(REDIRECT)};
