// The layer that runs the program, and undoes each run before the next. Each kind is a struct
// reset_kind; see kinds.h.
#ifndef FIZZ_RESET_H
#define FIZZ_RESET_H

#include "input.h"

#pragma GCC visibility push(hidden)

// reset.c
struct reset_kind fizz_choose_reset(const struct fizz_setup *setup);

// reset_fork.c
extern const struct reset_kind fizz_reset_fork;
_Noreturn void fizz_run_main(struct state *s);

// reset_probe.c
bool fizz_can_snapshot(void);

// reset_keep.c
extern const struct reset_kind fizz_reset_keep;
void fizz_run_and_keep(struct state *s, void (*after_cut)(struct state *));

// reset_history.c
void fizz_map_history(struct state *s);
void fizz_remember_input(struct state *s, const uint8_t *input, uint32_t size);
void fizz_forget_inputs(struct state *s);
void fizz_note_history(struct state *s);

#pragma GCC visibility pop

#endif
