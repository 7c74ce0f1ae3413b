// The target's side of the protocol. It takes the place of main, by the linker's --wrap=main.
//
// Without FIZZ_ENVIRONMENT the program just runs. Otherwise:
//  1. The server has filled `setup`. The target fills `hello` and writes a reply byte.
//  2. The server fills `batch`, the inputs and perhaps the guide, and writes a command byte.
//  3. The target runs inputs in order and updates `progress` after each. When all are done, or
//     the output is due to be flushed, it writes a reply byte. The server sends the rest anew.
//  4. When the server closes the command pipe, the target exits.
//
// The first process never runs the program; it supervises a child that does. In-process, the child
// serves steps 2 and 3 itself and is replaced only when it dies. Otherwise each input gets a child.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime.h"

enum { GUARD_BYTES = 2 * FIZZ_STACK_BYTES, STACK_HINT = 0x58000000 };

struct state *fizz_state;

// The server looks for this section before it starts a file.
__attribute__((section(".fizz.abi"), used)) static const uint32_t abi_version = FIZZ_ABI_VERSION;

int __real_main(int argc, char **argv, char **envp);
extern void __asan_init(void) __attribute__((weak));

static int argument_count;
static char **arguments;

static void reply(void) {
  if (write(FIZZ_REPLY_FD, "", 1) != 1) _exit(2);
}

static bool receive_batch(struct state *s) {
  char command;
  if (read(FIZZ_COMMAND_FD, &command, 1) != 1) return false;
  s->batch = s->region->batch;
  s->progress = (struct fizz_progress){0};
  s->batch_open = true;
  return true;
}

// Serves batches, going on with one that an earlier child left open.
static _Noreturn void serve(struct state *s, void (*execute)(struct state *)) {
  while (!s->finished && (s->batch_open || receive_batch(s))) {
    fizz_heat(s);
    while (s->progress.done < s->batch.count && s->progress.output_bytes < FIZZ_OUTPUT_FLUSH &&
           !s->finished) {
      fizz_begin_run(s);
      execute(s);
      fizz_finish_run(s);
    }
    s->batch_open = false;
    reply();
  }
  s->finished = true;
  _exit(0);
}

static __attribute__((noinline)) void execute_in_process(struct state *s) {
  if (!__builtin_setjmp(s->leave)) __real_main(argument_count, arguments, environ);
  // The supervisor reports this run and starts a sound process.
  if (s->spoiled) _exit(0);
  fizz_restore(s);
}

static __attribute__((noinline)) void execute_harness(struct state *s) {
  if (!__builtin_setjmp(s->leave)) {
    fizz_run_harness(s);
    return;
  }
  fizz_count(s, true);
  if ((s->leaked += s->run.allocated + (256 << 10)) > 64 << 20) _exit(0);
}

static void initialize_late(struct state *s) {
  if (!s->setup.initialize_late) return;
  fizz_count(s, false);
  fizz_initialize_harness(&argument_count, &arguments);
  fizz_count(s, true);
}

static _Noreturn void serve_in_process(struct state *s) {
  for (;;) {
    s->spoiled = false;
    pid_t child = fizz_fork();
    s->leaked = 0;
    if (!child) {
      initialize_late(s);
      if (s->setup.source == FIZZ_HARNESS) serve(s, execute_harness);
      fizz_snapshot();
      serve(s, execute_in_process);
    }
    fizz_supervise(s, child);
    if (s->finished) _exit(0);
    if (!s->running) _exit(2);
    fizz_finish_run(s);
  }
}

static void execute_in_child(struct state *s) {
  pid_t child = fizz_fork();
  if (child) {
    fizz_supervise(s, child);
    return;
  }
  if (s->setup.resettable) {
    __real_main(argument_count, arguments, environ);
    _exit(0);
  }
  close(FIZZ_COMMAND_FD);
  close(FIZZ_REPLY_FD);
  // ASan maps terabytes, and has a limit of its own.
  rlim_t most = s->batch.max_memory < RLIM_INFINITY / 2 ? s->batch.max_memory : RLIM_INFINITY / 2;
  if (!__asan_init) setrlimit(RLIMIT_DATA, &(struct rlimit){most + 4 * GUARD_BYTES, RLIM_INFINITY});
  if (s->setup.source != FIZZ_HARNESS) exit(__real_main(argument_count, arguments, environ));
  initialize_late(s);
  fizz_run_harness(s);
  _exit(0);
}

static void serve_any(void) {
  struct state *s = fizz_state;
  if (s->setup.in_process) serve_in_process(s);
  serve(s, execute_in_child);
}

// A stack of our own has the same size and place in every process, whatever the user's limits.
static void serve_on_own_stack(void) {
  ucontext_t context;
  uint8_t *guard = fizz_map(STACK_HINT, GUARD_BYTES + FIZZ_STACK_BYTES, MAP_PRIVATE);
  mprotect(guard, GUARD_BYTES, PROT_NONE);
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = guard + GUARD_BYTES, .ss_size = FIZZ_STACK_BYTES};
  makecontext(&context, serve_any, 0);
  setcontext(&context);
}

static struct state *attach(void) {
  struct state *s = fizz_map(0, sizeof *s, MAP_SHARED);
  s->region = mmap(NULL, sizeof *s->region, PROT_READ | PROT_WRITE, MAP_SHARED, FIZZ_REGION_FD, 0);
  if (s->region == MAP_FAILED) fizz_fail("fizz runtime: cannot map the shared region");
  close(FIZZ_REGION_FD);
  s->setup = s->region->setup;
  if (s->setup.resettable) fizz_reserve_heap(s);
  if (s->setup.source == FIZZ_HARNESS && !s->setup.initialize_late)
    fizz_initialize_harness(&argument_count, &arguments);
  if (reads_file(s)) fizz_open_input(s);
  fizz_assign_slots(s);
  s->values = fizz_map(0, FIZZ_MAX_BYTES * sizeof *s->values, MAP_SHARED);
  s->bytes = fizz_map(0, FIZZ_MAX_BYTES + PAGE, MAP_SHARED);
  s->blob = fizz_map(0, FIZZ_MAX_BLOB, MAP_SHARED);
  s->approaches = fizz_map(0, s->slots * sizeof *s->approaches, MAP_SHARED);
  s->approached = fizz_map(0, s->slots * sizeof *s->approached, MAP_SHARED);
  s->touched = fizz_map(0, (s->slots / CHUNK + 4) * sizeof *s->touched, MAP_PRIVATE);
  s->heated_for.mode = UINT32_MAX;
  uint32_t features = fizz_harness_features() | (__libc_single_threaded ? 0 : FIZZ_HAS_THREADS);
  s->region->hello = (struct fizz_hello){FIZZ_ABI_VERSION, sizeof *s->region, sizeof(void *),
                                         s->sites,         s->slots,          features};
  return s;
}

int __wrap_main(int argc, char **argv, char **envp) {
  if (!getenv(FIZZ_ENVIRONMENT)) return __real_main(argc, argv, envp);
  unsetenv(FIZZ_ENVIRONMENT);
  argument_count = argc;
  arguments = argv;
  struct state *s = attach();
  if (s->setup.describe) fizz_describe(s);
  if (s->setup.quiet) dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
  fizz_prepare_supervisor();
  fizz_state = s;
  reply();
  // ASan reports signals itself, and must know the stack.
  if (__asan_init) serve_any();
  fizz_catch_signals();
  serve_on_own_stack();
  return 2;
}
