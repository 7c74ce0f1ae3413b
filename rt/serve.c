// The target's side of the protocol. It takes the place of main, by the linker's --wrap=main.
//
// Without FIZZ_ENVIRONMENT the program just runs. Otherwise:
//  1. The server has filled `setup`. The target fills `hello` and writes a reply byte.
//  2. The server fills `batch`, the inputs and perhaps the guide, and writes a command byte.
//  3. The target runs inputs in order and updates `progress` after each. When all are done, or
//     the output is due to be flushed, it writes a reply byte. The server sends the rest anew.
//  4. When the server closes the command pipe, the keeper ends the target.
// A reply is 0, or FIZZ_DAMAGED as the target's last word.
//
// The keeper's child runs the constructors and then supervises a worker, which runs the program.
// In-process, the worker serves steps 2 and 3 itself and is replaced only when it dies. Otherwise
// each input gets a worker.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime.h"

enum {
  STACK_HINT = 0x58000000,
  // Workers that die one after another without running anything.
  MOST_IDLE_DEATHS = 3,
  // A new worker, with its page faults, costs about this much.
  WORKER_STEPS = 300000,
};

struct state *fizz_state;

__attribute__((section(FIZZ_VERSION_SECTION), used, retain)) static const uint32_t abi_version =
    FIZZ_ABI_VERSION;

int __real_main(int argc, char **argv, char **envp);
WEAK void __asan_init(void);

static int argument_count;
static char **arguments;

// A worker whose descriptors the program has closed leaves the reply to the next one.
static void reply(void) {
  if (write(REPLY_FD, "", 1) != 1) _exit(2);
}

static void receive_batch(struct state *s) {
  char command;
  ssize_t size = read(COMMAND_FD, &command, 1);
  if (size != 1) {
    s->finished = !size;
    _exit(0);
  }
  s->batch = s->region->batch;
  s->progress = (struct fizz_progress){0};
  s->batch_open = true;
}

// Serves batches, going on with one that an earlier worker left open.
static _Noreturn void serve(struct state *s, void (*execute)(struct state *)) {
  for (;;) {
    if (!s->batch_open) receive_batch(s);
    fizz_heat(s);
    if (s->worker) fizz_limit_memory(s);
    while (s->progress.done < s->batch.count && s->progress.output_bytes < FIZZ_OUTPUT_FLUSH) {
      fizz_begin_run(s);
      execute(s);
      fizz_finish_run(s);
    }
    reply();
    s->batch_open = false;
  }
}

// Returns true in a new worker, and false in the supervisor when that worker is dead.
static bool become_worker(struct state *s) {
  s->spoiled = s->suspect = false;
  pid_t child = fizz_fork();
  if (child) {
    fizz_supervise(s, child);
    if (s->finished) _exit(0);
    return false;
  }
  s->worker = true;
  if (s->setup.initialize_late) {
    fizz_count(s, false);
    fizz_initialize_harness(&argument_count, &arguments);
    fizz_count(s, true);
    s->run.blocks = 0;
  }
  return true;
}

// Where a worker exits within a run, the supervisor reports the run and starts a sound worker.
static __attribute__((noinline)) void execute_and_reset(struct state *s) {
  if (!__builtin_setjmp(s->leave)) __real_main(argument_count, arguments, environ);
  if (!state_is_sealed(s) || s->spoiled || (reads_file(s) && !fizz_restore_streams(s))) _exit(0);
  fizz_restore(s);
  if (reads_file(s)) fizz_restore_arguments();
}

static _Noreturn void serve_in_process(struct state *s) {
  s->restores = s->setup.restorable && !fizz_allocated_early;
  fizz_note_streams();
  if (reads_file(s)) fizz_note_arguments(argument_count, arguments);
  if (s->restores || reads_file(s)) fizz_snapshot(s);
  for (uint32_t idle_deaths = 0, runs = 0; !become_worker(s); runs = s->runs) {
    idle_deaths = s->runs == runs ? idle_deaths + 1 : 0;
    if (idle_deaths == MOST_IDLE_DEATHS) _exit(2);
    if (!s->running) continue;
    s->progress.steps += WORKER_STEPS;
    enum fizz_ending ending = s->run.result.ending;
    if (s->suspect && ending != FIZZ_NORMAL && ending != FIZZ_VIOLATION)
      fizz_repeat_run(s);
    else
      fizz_finish_run(s);
  }
  if (s->setup.source == FIZZ_HARNESS) serve(s, fizz_run_harness_in_process);
  if (!reads_file(s)) fizz_snapshot(s);  // this kind protects pages, which only a worker may
  serve(s, execute_and_reset);
}

static void execute_in_worker(struct state *s) {
  if (!become_worker(s)) return;
  if (s->setup.resettable) {
    __real_main(argument_count, arguments, environ);
    _exit(0);
  }
  close(COMMAND_FD);
  close(REPLY_FD);
  close(SCRATCH_FD);
  fizz_limit_memory(s);
  if (s->setup.source != FIZZ_HARNESS) exit(__real_main(argument_count, arguments, environ));
  fizz_run_harness(s);
  _exit(0);
}

static void serve_any(void) {
  struct state *s = fizz_state;
  if (!s->setup.resettable && !fizz_sanitizer_has_heap()) s->data_bytes = fizz_data_bytes();
  if (s->setup.in_process) serve_in_process(s);
  serve(s, execute_in_worker);
}

// A stack of our own has the same size and place in every process, whatever the user's limits.
static void serve_on_own_stack(struct state *s) {
  ucontext_t context;
  uint8_t *guard = fizz_map(STACK_HINT, GUARD_BYTES + FIZZ_STACK_BYTES, MAP_PRIVATE);
  mprotect(guard, GUARD_BYTES, PROT_NONE);
  s->stack = (uintptr_t)guard + GUARD_BYTES;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = guard + GUARD_BYTES, .ss_size = FIZZ_STACK_BYTES};
  makecontext(&context, serve_any, 0);
  setcontext(&context);
}

int __wrap_main(int argc, char **argv, char **envp) {
  if (!fizz_kept) return __real_main(argc, argv, envp);
  unsetenv(FIZZ_ENVIRONMENT);
  argument_count = argc;
  arguments = argv;
  struct state *s = fizz_attach(&argument_count, &arguments);
  if (s->setup.quiet) {
    int nowhere = open("/dev/null", O_WRONLY);
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  fizz_prepare_supervisor();
  fizz_watch_forks();
  fizz_watch_sanitizers(s);
  fizz_catch_exceptions();
  fizz_catch_signals(s, __asan_init);
  fizz_state = s;
  reply();
  if (fizz_sanitizer_has_heap()) serve_any();  // it must know the stack
  serve_on_own_stack(s);
  return 2;
}
