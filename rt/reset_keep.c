// No reset: one worker calls a harness again and again, and keeps what each run leaves behind.
#include "reset.h"

// A cut is a run that ends before the harness returns. It leaks what it holds, and may leave the
// harness's state half changed. A new worker mends both, but costs as much as hundreds of runs. So
// the worker goes on until it reaches one of these limits.
enum {
  MOST_LEAKED = 48 << 20,
  UNSEEN_LEAK = 256 << 10,  // for what libraries allocate, and so that descriptors cannot run out
  STEPS_AFTER_CUT = 20000000,
  STEPS_PER_RUN = 100,
  FIRST_RUNS_AFTER_CUT = 10,  // a harness may set itself up in its first run
};

static __attribute__((noinline)) bool completes(struct state *s) {
  if (__builtin_setjmp(s->leave)) return false;
  s->input.call(s);
  return true;
}

static bool needs_new_worker(const struct state *s) {
  return s->must_exit || s->leaked > MOST_LEAKED ||
         s->steps_since_cut > STEPS_AFTER_CUT + FIRST_RUNS_AFTER_CUT * s->first_steps;
}

// Runs the harness. If the run is cut short, `after_cut` must update s->leaked.
void fizz_run_and_keep(struct state *s, void (*after_cut)(struct state *)) {
  s->runs_here++;
  if (s->history_is_stale) fizz_forget_inputs(s);
  s->history_is_stale = false;
  if (s->after_cut) s->run.result.flags |= FIZZ_AFTER_CUT;
  if (completes(s)) {
    fizz_remember_input(s, s->run.input, s->run.result.bytes_read);
  } else {
    fizz_count(s, true);
    after_cut(s);
  }
  if (s->after_cut) s->steps_since_cut += s->run.result.steps + STEPS_PER_RUN;
  if (s->runs_here == 1) s->first_steps = s->run.result.steps;
  if (needs_new_worker(s)) sys_exit(0);
  s->after_cut = s->leaked;
}

static void estimate_leak(struct state *s) { s->leaked += s->run.allocated + UNSEEN_LEAK; }

static void run(struct state *s) { fizz_run_and_keep(s, estimate_leak); }

// The run must have been cut between two of the program's own instructions, with nothing locked.
static bool survives(const struct state *s, enum fizz_ending ending) {
  return !is_fault(ending) && !s->setup.exit_after_cut && single_threaded();
}

const struct reset_kind fizz_reset_keep = {
    .reuses_worker = true,
    .open = fizz_map_history,
    .run = run,
    .survives = survives,
};
