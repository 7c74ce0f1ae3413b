// The table of the ways in which a program can take its input.
#include "input.h"

// X(its value of enum fizz_source, its struct input_kind)
#define INPUT_KINDS(X)                \
  X(FIZZ_NONDET, fizz_input_nondet)   \
  X(FIZZ_HARNESS, fizz_input_harness) \
  X(FIZZ_STDIN, fizz_input_stdin)     \
  X(FIZZ_FILE, fizz_input_file)       \
  X(FIZZ_ARGUMENTS, fizz_input_arguments)

#define DECLARE(value, kind) extern const struct input_kind kind;
INPUT_KINDS(DECLARE)

#define ENTRY(value, kind) [value] = &(kind),
static const struct input_kind *const kinds[] = {INPUT_KINDS(ENTRY)};

struct input_kind fizz_choose_input(const struct fizz_setup *setup) {
  return *kinds[setup->source];
}
