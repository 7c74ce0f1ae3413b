// The layer that gives the program its input. Each kind is a struct input_kind; see kinds.h.
#ifndef FIZZ_INPUT_H
#define FIZZ_INPUT_H

#include "hooks.h"

// The program's main, by the linker's --wrap=main.
int __real_main(int argc, char **argv, char **envp);

typedef int harness_function(const uint8_t *data, size_t size);

// input_loop.c, which is linked only into a program that has such a loop
WEAK harness_function *fizz_enter_loop(struct state *s);

#pragma GCC visibility push(hidden)

// input.c
struct input_kind fizz_choose_input(const struct fizz_setup *setup);

// input_descriptor.c
void fizz_open_input(struct state *s, int fd);
void fizz_write_input(struct state *s, uint32_t old_size);
bool fizz_input_unread(const struct state *s, int folder, const char *name);
void fizz_check_input(bool done);

// input_harness.c
extern harness_function *fizz_harness;
uint32_t fizz_harness_features(void);
void fizz_initialize_harness(int *argc, char ***argv);
int fizz_call_harness(const uint8_t *data, size_t size);

// input_harness_alone.c
int fizz_run_alone(int *argc, char ***argv);

// input_harness_handover.c
_Noreturn void fizz_hand_over(const char *folder, int argc, char **argv);

// input_nondet_guesses.c
void fizz_map_guessed_object(void);
void fizz_apply_guess(const struct state *s);

// input_nondet_padding.c
uint64_t fizz_pad(struct state *s, uint32_t tag);

// input_nondet_states.c
void fizz_note_state(struct state *s);

#pragma GCC visibility pop

// Where an input of the batch lies in the region. One that does not fit there is empty.
INLINE struct fizz_input input_at(const struct state *s, uint32_t index) {
  struct fizz_input input = s->region->inputs[index];
  bool valid = input.size <= FIZZ_MAX_BYTES && input.offset <= FIZZ_MAX_BYTES - input.size;
  return valid ? input : (struct fizz_input){0};
}

INLINE int call_main(const struct state *s) { return __real_main(s->argc, s->argv, environ); }

#endif
