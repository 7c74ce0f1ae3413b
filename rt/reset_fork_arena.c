// A new process for each run of a program whose memory could be restored instead. It has the same
// heap as under reset_restore.c, so that both give the same results.
#include "reset.h"

static void run(struct state *s) {
  fizz_enter_program(3);
  note_return(s, call_main(s));
  sys_exit(0);
}

const struct reset_kind fizz_reset_fork_arena = {
    .has_arena = true,
    .contained = true,
    .open = fizz_reserve_heap,
    .run = run,
};
