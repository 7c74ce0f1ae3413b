// Input by calls of __VERIFIER_nondet_*. The functions are in input_nondet_calls.c, which is linked
// only into a program that calls one.
#include "input.h"

static void renew_scratch(struct state *s) {
  if (!s->files_are_fresh) fizz_renew_scratch(s);
}

static void open_nondet(struct state *s) {
  fizz_map_guessed_object();
  // Most such programs open no file, and their runs are so short that a needless call would show.
  if (!s->setup.opens) s->input.deliver = NULL;
}

const struct input_kind fizz_input_nondet = {
    .open = open_nondet,
    .deliver = renew_scratch,
};
