// As reset_keep.c, but a run that ends early is undone by restoring the harness's variables. This
// is for a harness whose state is all in its variables and its heap.
#include <malloc.h>

#include "reset.h"

static void save(struct state *s) {
  // The heap is not restored, so the saved variables must not point into it.
  if (fizz_allocated_early) {
    s->reset = fizz_reset_keep;
    return;
  }
  fizz_save_environment(s);
  fizz_save_variables(false);
  fizz_save_thread_locals();
}

// With its variables restored, the harness can reach none of its blocks, so all count as leaked.
static void restore(struct state *s) {
  fizz_restore_variables(s);
  s->history_is_stale = true;
  struct mallinfo2 heap = mallinfo2();
  s->leaked = heap.uordblks + heap.hblkhd + 1;  // never 0, which would mean that no run was cut
}

static void run(struct state *s) { fizz_run_and_keep(s, restore); }

const struct reset_kind fizz_reset_keep_restore = {
    .reuses_worker = true,
    .restores = true,
    .open = fizz_map_history,
    .save = save,
    .run = run,
};
