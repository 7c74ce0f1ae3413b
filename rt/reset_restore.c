// One worker calls main again and again, and restores the program's memory after each run.
#include "reset.h"

// A program that takes plain bytes may read them into its variables by a system call.
static bool may_protect_pages(const struct state *s) { return !s->input.untyped; }

static void save(struct state *s) {
  fizz_save_streams();
  fizz_save_arguments(s);
  fizz_save_environment(s);
  if (!may_protect_pages(s)) fizz_snapshot(false);
}

static void start_worker(struct state *s) {
  if (may_protect_pages(s)) fizz_snapshot(true);
}

// If the worker exits here, the supervisor reports the run and starts a new worker.
static void run(struct state *s) {
  if (!__builtin_setjmp(s->leave)) note_return(s, call_main(s));
  s->run.ended = true;
  if (!state_is_sealed(s) || s->must_exit) sys_exit(0);
  if (s->input.uses_streams && !fizz_restore_streams(s)) sys_exit(0);
  fizz_restore(s);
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
