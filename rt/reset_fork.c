// A new process for each run, in which the program behaves as it does without fizz.
#include <stdlib.h>

#include "reset.h"

void fizz_run_main(struct state *s) {
  if (s->input.before_main) s->input.before_main(s);
  fizz_enter_program(3);
  int status = call_main(s);
  if (fizz_state) note_return(s, status);  // unless this is a process that the program forked
  exit(status);
}

static void run(struct state *s) {
  sys_close(COMMAND_FD);
  sys_close(REPLY_FD);
  sys_close(SCRATCH_FD);
  fizz_limit_memory(s);
  if (s->input.call) {
    s->input.call(s);
    sys_exit(0);
  }
  fizz_run_main(s);
}

const struct reset_kind fizz_reset_fork = {.run = run};
