// The target's side of the protocol:
//  1. The server has filled `setup`. The target fills `hello` and writes a reply byte.
//  2. The server fills `batch`, the inputs and perhaps the guide, and writes a command byte.
//  3. The target runs inputs in order and updates `progress` after each. When all are done, one
//     has hung or won, or the output is due to be flushed, it writes a reply byte. The server sends
//     the rest anew.
//  4. When the server closes the command pipe, the keeper ends the target.
// A reply is 0, or FIZZ_DAMAGED as the target's last word.
//
// The keeper's child runs the constructors and then supervises a worker, which runs the program.
// If the kind of reset reuses the worker, it serves steps 2 and 3 itself and is replaced only when
// it dies. Otherwise each input gets a worker.
//
// A fork copies no thread. So if the program's start leaves threads, the supervisor begins before
// the constructors, and each worker goes through that start by itself.
#include <ucontext.h>

#include "protocol.h"

enum {
  STACK_HINT = 0x58000000,
  // Workers that die one after another without running anything.
  MOST_IDLE_DEATHS = 3,
  // A new worker, with its page faults, costs about this much.
  WORKER_STEPS = 300000,
};

// Where a worker goes to run the program's constructors, under setup.late.
static void *late_start[5];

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
    fizz_run_batch(s, execute);
    reply();
    s->batch_open = false;
  }
}

static _Noreturn void work(struct state *s) {
  s->worker = (pid_t)syscall(SYS_getpid);
  s->untimed = false;
  fizz_divert_reports(REPORT_FD);
  if (s->reset.start_worker) s->reset.start_worker(s);
  if (s->reset.reuses_worker) serve(s, s->reset.run);
  s->reset.run(s);
  sys_exit(0);
}

// Returns when the worker is dead.
static void run_worker(struct state *s) {
  s->must_exit = s->after_cut = s->must_repeat = s->retired = false;
  s->untimed = s->setup.late;
  fizz_forget_inputs(s);
  if (s->reset.reuses_worker) s->timing.first_run = s->runs + 1;
  pid_t child = fizz_fork();
  if (!child && s->setup.late) __builtin_longjmp(late_start, 1);
  if (!child) work(s);
  fizz_supervise(s, child);
  if (s->finished) sys_exit(0);
}

// An earlier run that was cut short may have left a lock held, or the heap full of what it leaked.
// A timeout or a lack of memory then counts only if it also happens in a new worker.
static bool needs_repeat(struct state *s) {
  enum fizz_ending ending = s->run.result.ending;
  return s->must_repeat || (s->reset.repeats && s->reset.repeats(s)) ||
         (s->after_cut && (ending == FIZZ_TIMEOUT || ending == FIZZ_OUT_OF_MEMORY));
}

static _Noreturn void supervise(struct state *s) {
  if (!s->reset.reuses_worker) serve(s, run_worker);
  for (uint32_t idle_deaths = 0; idle_deaths < MOST_IDLE_DEATHS;) {
    uint32_t runs = s->runs;
    run_worker(s);
    idle_deaths = s->runs == runs ? idle_deaths + 1 : 0;
    if (!s->running) continue;
    // When a worker retires depends on the kernel, and must not change what a seed does.
    if (!s->retired) s->progress.steps += WORKER_STEPS;
    if (needs_repeat(s))
      fizz_repeat_run(s);
    else
      fizz_finish_run(s);
  }
  sys_exit(2);
}

static void begin_runs(void) {
  struct state *s = fizz_state;
  if (!s->reset.has_arena && !fizz_sanitizer_has_heap()) s->data_bytes = fizz_data_bytes();
  if (s->setup.late) work(s);
  if (s->reset.save) s->reset.save(s);
  supervise(s);
}

// A stack of our own has the same size and place in every process, whatever the user's limits.
static void begin_runs_on_own_stack(struct state *s) {
  ucontext_t context;
  uint8_t *guard = fizz_map(STACK_HINT, GUARD_BYTES + FIZZ_STACK_BYTES, MAP_PRIVATE);
  sys_mprotect(guard, GUARD_BYTES, PROT_NONE);
  s->stack = (uintptr_t)guard + GUARD_BYTES;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = guard + GUARD_BYTES, .ss_size = FIZZ_STACK_BYTES};
  makecontext(&context, begin_runs, 0);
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
  fizz_map_slots(s);
  if (s->setup.late && !__builtin_setjmp(late_start)) {
    s->sites = s->setup.sites;
    s->slots = s->setup.slots;
    become_supervisor(s);
    supervise(s);
  }
  fizz_watch_heap(s);
  fizz_enter_program(3);
}

// Returns only if it cannot switch stacks.
void fizz_after_constructors(struct state *s) {
  fizz_load_program(s);
  if (!s->setup.late) become_supervisor(s);
  if (s->setup.late && s->slots != s->setup.slots) sys_exit(2);
  fizz_watch_forks();
  fizz_watch_sanitizers(s);
  fizz_catch_endings();
  fizz_prepare_unwinder();
  fizz_catch_signals(s);
  if (s->setup.judge) fizz_catch_hangs();
  __fizz_shortcuts = !s->setup.judge;
  __fizz_frame = 1;
  fizz_state = s;
  // Not earlier: until the state is set, a hook in another thread leaves its slot cold.
  fizz_reset_counters(s);
  if (fizz_sanitizer_has_heap()) begin_runs();  // such a sanitizer must know the stack
  begin_runs_on_own_stack(s);
}
