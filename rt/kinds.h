// The runtime's two interfaces: how a program takes its input, and how it is reset between runs.
//
// The server picks one kind of each, and the runtime copies both into its state. Other files read
// a kind's properties and call its functions, but never ask which kind it is. A function may be
// NULL unless its comment says otherwise.
#ifndef FIZZ_KINDS_H
#define FIZZ_KINDS_H

#include <stdbool.h>

#include "server/target/abi/region.h"

struct state;

// input.c lists the kinds.
struct input_kind {
  // The program gets the whole input at once, as plain bytes. Otherwise it asks for typed values.
  bool untyped;
  // The program must return. An exit ends the run at once, and is a failure even with status 0.
  bool must_return;

  // Finishes the program's start, after its constructors.
  void (*start)(struct state *s);
  // Sets up what all runs need. Called once, before the first worker is forked.
  void (*open)(struct state *s);
  // Puts s->run.input where the program will look for it. Called before each run, and in the
  // supervisor if each run has a worker of its own.
  void (*deliver)(struct state *s);
  // Called just before main, in the process that runs it.
  void (*before_main)(struct state *s);
  // Runs the program on the input. If this is NULL, the runtime calls main.
  void (*call)(struct state *s);
  // Says whether the run is known not to have read its input.
  bool (*is_unread)(const struct state *s);
};

// reset.c lists the kinds.
struct reset_kind {
  // One worker runs many inputs. Otherwise the supervisor forks a worker for each.
  bool reuses_worker;
  // malloc takes its blocks from the runtime's arena, which is dropped after each run.
  bool has_arena;
  // The server has found that the program starts no process and has no exit handler. So an exit
  // just ends the run.
  bool contained;
  // The program's memory can be restored, so the worker can go on however a run has ended.
  bool restores;
  // That includes the state of all libraries and sanitizers, however damaged.
  bool restores_libraries;

  // Maps what the supervisor and its workers share. Called once, before the first worker is forked.
  void (*open)(struct state *s);
  // Saves the state that every worker starts from. Called once in the supervisor when the program
  // has started, and not at all if each worker starts the program itself (setup.late).
  void (*save)(struct state *s);
  // Called in each new worker, before its first run.
  void (*start_worker)(struct state *s);
  // Runs the program once, in a worker. If it returns, the worker is ready for another run.
  // Never NULL.
  void (*run)(struct state *s);
  // Says whether a worker that does not restore memory can go on after a run that ended early.
  bool (*survives)(const struct state *s, enum fizz_ending ending);
  // Says whether the run in which a worker has died is to be repeated. Called in the supervisor.
  bool (*repeats)(struct state *s);
};

#endif
