// The top layer: it starts the target's processes, and serves the batches that the server sends.
#ifndef FIZZ_PROTOCOL_H
#define FIZZ_PROTOCOL_H

#include "reset.h"

// protocol_driver.c, which is linked only into a program that has a driver
WEAK _Noreturn void fizz_enter_driver(struct state *s);

#pragma GCC visibility push(hidden)

// protocol_keeper.c
void fizz_keep(const struct state *s, const char *scratch);

// protocol_attach.c
struct state *fizz_map_state(void);
void fizz_load_program(struct state *s);
void fizz_prepare_runs(struct state *s);

// protocol_serve.c
void fizz_before_constructors(struct state *s);
void fizz_after_constructors(struct state *s);

// protocol_supervise.c
void fizz_prepare_supervisor(void);
void fizz_supervise(struct state *s, pid_t child);

// protocol_timing.c
struct stopwatch {
  pid_t worker;
  uint32_t run;  // the one that was in progress at the last look, if `follows`
  bool follows;
  uint64_t last_look, cpu, spent, slept;  // in nanoseconds
};
uint64_t fizz_nanoseconds(clockid_t clock);
long fizz_next_look(const struct state *s, const struct stopwatch *watch, long at_most);
bool fizz_is_too_slow(struct state *s, struct stopwatch *watch, long slept);
void fizz_charge_time(struct state *s);

// protocol_run.c
void fizz_run_batch(struct state *s, void (*execute)(struct state *));
void fizz_finish_run(struct state *s);
void fizz_repeat_run(struct state *s);

#pragma GCC visibility pop

#endif
