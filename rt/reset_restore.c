// One worker calls main again and again, and restores the program's variables after each run. This
// is for a program that only computes, and is many times quicker than a snapshot.
#include "reset.h"

static void save(struct state *s) {
  fizz_save_arguments(s);
  fizz_save_environment(s);
}

// A system call cannot read plain bytes into a page that is protected.
static void start_worker(struct state *s) { fizz_save_variables(!s->input.untyped); }

// If the worker exits here, the supervisor reports the run and starts a new worker.
static void run(struct state *s) {
  if (!__builtin_setjmp(s->leave)) note_return(s, call_main(s));
  s->run.ended = true;
  if (!state_is_sealed(s) || s->must_exit) sys_exit(0);
  fizz_restore_variables(s);
}

const struct reset_kind fizz_reset_restore = {
    .reuses_worker = true,
    .has_arena = true,
    .contained = true,
    .restores = true,
    .open = fizz_reserve_heap,
    .save = save,
    .start_worker = start_worker,
    .run = run,
};
