// The table of the ways in which a program can be reset between runs.
#include "reset.h"

// X(its value of enum fizz_reset, its struct reset_kind)
#define RESET_KINDS(X)                            \
  X(FIZZ_RESET_FORK, fizz_reset_fork)             \
  X(FIZZ_RESET_FORK_ARENA, fizz_reset_fork_arena) \
  X(FIZZ_RESET_RESTORE, fizz_reset_restore)       \
  X(FIZZ_RESET_SNAPSHOT, fizz_reset_snapshot)     \
  X(FIZZ_RESET_KEEP, fizz_reset_keep)             \
  X(FIZZ_RESET_KEEP_RESTORE, fizz_reset_keep_restore)

#define DECLARE(value, kind) extern const struct reset_kind kind;
RESET_KINDS(DECLARE)

#define ENTRY(value, kind) [value] = &(kind),
static const struct reset_kind *const kinds[] = {RESET_KINDS(ENTRY)};

struct reset_kind fizz_choose_reset(const struct fizz_setup *setup) {
  return *kinds[setup->reset];
}
