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
//
// A fork copies no thread. So if the program's start leaves threads, the supervisor begins before
// the constructors, and each worker goes through that start by itself.
#include <stdlib.h>
#include <ucontext.h>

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

static struct state *prepared;  // becomes fizz_state when the program has started
static void *late_start[5];
static int argument_count;
static char **arguments;

// A worker whose descriptors the program has closed leaves the reply to the next one.
static void reply(void) {
  if (sys_write(REPLY_FD, "", 1) != 1) sys_exit(2);
}

static void receive_batch(struct state *s) {
  char command;
  ssize_t size = sys_read(COMMAND_FD, &command, 1);
  if (size != 1) {
    s->finished = !size;
    sys_exit(0);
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

INLINE int call_main(void) {
  fizz_enter_program(3);
  return __real_main(argument_count, arguments, environ);
}

// Where a worker exits within a run, the supervisor reports the run and starts a sound worker.
static __attribute__((noinline)) void execute_and_reset(struct state *s) {
  if (!__builtin_setjmp(s->leave))
    fizz_note_return(s, __real_main(argument_count, arguments, environ));
  s->run.ended = true;
  if (!state_is_sealed(s) || s->spoiled || (reads_file(s) && !fizz_restore_streams(s))) sys_exit(0);
  fizz_restore(s);
}

static _Noreturn void execute_once(struct state *s) {
  if (s->setup.resettable) {
    fizz_note_return(s, call_main());
    sys_exit(0);
  }
  sys_close(COMMAND_FD);
  sys_close(REPLY_FD);
  sys_close(SCRATCH_FD);
  fizz_limit_memory(s);
  if (s->setup.source == FIZZ_HARNESS) {
    fizz_run_harness(s);
    sys_exit(0);
  }
  int status = call_main();
  if (fizz_state) fizz_note_return(s, status);
  exit(status);
}

static _Noreturn void work(struct state *s) {
  s->worker = (pid_t)syscall(SYS_getpid);
  s->busy = false;
  fizz_divert_reports(REPORT_FD);
  if (!s->setup.in_process) execute_once(s);
  if (s->setup.source == FIZZ_HARNESS) serve(s, fizz_run_harness_in_process);
  if (!reads_file(s)) fizz_snapshot(s);  // this kind protects pages, which only a worker may
  serve(s, execute_and_reset);
}

// Returns when the worker is dead.
static void run_worker(struct state *s) {
  s->spoiled = s->after_cut = s->must_repeat = false;
  s->busy = s->setup.late;
  fizz_forget_inputs(s);
  pid_t child = fizz_fork();
  if (!child && s->setup.late) __builtin_longjmp(late_start, 1);
  if (!child) work(s);
  fizz_supervise(s, child);
  if (s->finished) sys_exit(0);
}

// After a cut, a lock may be held for ever and the heap be full of what the cut run leaked.
static bool is_in_doubt(const struct state *s) {
  enum fizz_ending ending = s->run.result.ending;
  return s->must_repeat ||
         (s->after_cut && (ending == FIZZ_TIMEOUT || ending == FIZZ_OUT_OF_MEMORY));
}

static _Noreturn void supervise(struct state *s) {
  if (!s->setup.in_process) serve(s, run_worker);
  for (uint32_t idle_deaths = 0; idle_deaths < MOST_IDLE_DEATHS;) {
    uint32_t runs = s->runs;
    run_worker(s);
    idle_deaths = s->runs == runs ? idle_deaths + 1 : 0;
    if (!s->running) continue;
    s->progress.steps += WORKER_STEPS;
    if (is_in_doubt(s))
      fizz_repeat_run(s);
    else
      fizz_finish_run(s);
  }
  sys_exit(2);
}

static void go_on_after_start(void) {
  struct state *s = fizz_state;
  if (!s->setup.resettable && !fizz_sanitizer_has_heap()) s->data_bytes = fizz_data_bytes();
  if (s->setup.late) work(s);
  if (s->setup.in_process) {
    s->restores = s->setup.restorable && !fizz_allocated_early;
    fizz_note_streams();
    if (s->restores || s->setup.resettable) fizz_note_arguments(s, arguments);
    if (s->restores || reads_file(s)) fizz_snapshot(s);
  }
  supervise(s);
}

// A stack of our own has the same size and place in every process, whatever the user's limits.
static void go_on_with_own_stack(struct state *s) {
  ucontext_t context;
  uint8_t *guard = fizz_map(STACK_HINT, GUARD_BYTES + FIZZ_STACK_BYTES, MAP_PRIVATE);
  sys_mprotect(guard, GUARD_BYTES, PROT_NONE);
  s->stack = (uintptr_t)guard + GUARD_BYTES;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = guard + GUARD_BYTES, .ss_size = FIZZ_STACK_BYTES};
  makecontext(&context, go_on_after_start, 0);
  setcontext(&context);
}

static void become_supervisor(struct state *s) {
  fizz_prepare_runs(s);
  if (s->setup.quiet) {
    int nowhere = sys_open("/dev/null", O_WRONLY);
    sys_dup3(nowhere, STDERR_FILENO, 0);
    sys_close(nowhere);
  }
  fizz_prepare_supervisor();
  reply();
}

// Returns in a process that is to run the constructors.
void fizz_before_constructors(struct state *s) {
  prepared = s;
  fizz_map_slots(s);
  if (s->setup.late && !__builtin_setjmp(late_start)) {
    s->sites = s->setup.sites;
    s->slots = s->setup.slots;
    become_supervisor(s);
    supervise(s);
  }
  fizz_enter_program(3);
}

int __wrap_main(int argc, char **argv, char **envp) {
  if (!fizz_kept) return __real_main(argc, argv, envp);
  fizz_leave_program();
  unsetenv(FIZZ_ENVIRONMENT);
  argument_count = argc;
  arguments = argv;
  struct state *s = prepared;
  fizz_load_program(s, &argument_count, &arguments);
  if (!s->setup.late) become_supervisor(s);
  if (s->setup.late && s->slots != s->setup.slots) sys_exit(2);
  if (s->setup.late && s->batch_open) fizz_reheat(s);
  fizz_watch_forks();
  fizz_watch_sanitizers(s);
  fizz_catch_endings();
  fizz_prepare_unwinder();
  fizz_catch_signals(s);
  if (s->setup.judge) fizz_catch_hangs();
  __fizz_shortcuts = !s->setup.judge;
  __fizz_frame = 1;
  fizz_state = s;
  if (fizz_sanitizer_has_heap()) go_on_after_start();  // it must know the stack
  go_on_with_own_stack(s);
  return 2;
}
