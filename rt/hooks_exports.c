// The runtime's side of shim/exports.h.
#include "shim/exports.h"

#include "hooks.h"

// For position-independent code that ends up in the executable.
uint32_t *__fizz_frame_address = &__fizz_frame;

// In a program that runs alone, a library keeps to its own stand-ins.
static bool load(struct fizz_module *module) {
  __fizz_register(module);
  return fizz_attached;
}

void __fizz_charge(size_t size);
void __fizz_note_throw(const void *type);
const char *__fizz_library_path(const char *name);
// NOLINTNEXTLINE(bugprone-macro-parentheses): the arguments are declarators
#define DECLARE(result, name, original, parameters, arguments) result __fizz_##name parameters;
FIZZ_REDIRECTS(DECLARE)

#define HOOK(name, ...) .name = fizz_on_##name,
#define REDIRECT(result, name, ...) .name = __fizz_##name,

const struct fizz_exports __fizz_exports = {.size = sizeof(struct fizz_exports),
                                            .frame = &__fizz_frame,
                                            .load = load,
                                            .charge = __fizz_charge,
                                            .note_throw = __fizz_note_throw,
                                            .library_path = __fizz_library_path,
                                            .has_stand_ins = &__fizz_has_stand_ins,
                                            .stand_in = __fizz_stand_in,
                                            FIZZ_HOOKS(HOOK) FIZZ_REDIRECTS(REDIRECT)};
