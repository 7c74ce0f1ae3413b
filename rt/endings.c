// Every way in which a run ends early. The pass sends exit, abort and assert here.
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime.h"

enum { SIGNAL_STACK_BYTES = 256 << 10, CRASHES_PER_PROCESS = 256 };

extern const char __executable_start[], etext[];
WEAK void __asan_handle_no_return(void);

void fizz_set_ending(struct state *s, enum fizz_ending ending, int signal, uintptr_t address) {
  if (s->run.ended) return;
  s->run.result.ending = ending;
  s->run.result.signal = signal;
  s->run.result.address = address;
  s->run.ended = true;
}

void fizz_end(enum fizz_ending ending, int signal, uintptr_t address) {
  struct state *s = fizz_state;
  fizz_set_ending(s, ending, signal, address);
  if (!s->setup.in_process) _exit(0);
  if (s->setup.source == FIZZ_HARNESS) {
    bool cut = ending == FIZZ_VIOLATION || ending == FIZZ_OUT_OF_MEMORY || ending == FIZZ_NORMAL;
    if (!cut || s->setup.locks || !__libc_single_threaded) _exit(0);
    if (__asan_handle_no_return) __asan_handle_no_return();
  }
  __builtin_longjmp(s->leave, 1);
}

void fizz_violate(enum fizz_limit limit) {
  fizz_state->run.result.limit = limit;
  fizz_end(FIZZ_VIOLATION, 0, 0);
}

_Noreturn void __fizz_exit(int status) {
  if (fizz_state && fizz_state->setup.resettable) fizz_end(FIZZ_NORMAL, 0, 0);
  exit(status);
}

_Noreturn void __fizz_exit_at_once(int status) {
  if (fizz_state) fizz_end(FIZZ_NORMAL, 0, 0);
  _exit(status);
}

_Noreturn void __fizz_abort(void) {
  if (fizz_state) fizz_end(FIZZ_ABORTED, 0, CALLER());
  abort();
}

_Noreturn void __fizz_assert_fail(const char *assertion, const char *file, unsigned line,
                                  const char *function) {
  struct state *s = fizz_state;
  if (s && s->setup.quiet) fizz_end(FIZZ_ASSERTED, 0, CALLER());
  // Somebody reads standard error: let the C library print its message.
  if (s) fizz_set_ending(s, FIZZ_ASSERTED, 0, CALLER());
  __assert_fail(assertion, file, line, function);
}

// A larger array would put the stack pointer beyond the guard, into whatever lies there.
void __fizz_check_alloca(uintptr_t size) {
  if (size > FIZZ_STACK_BYTES && fizz_state) fizz_end(FIZZ_CRASH, SIGSEGV, CALLER());
}

static void on_fatal_signal(int signal, siginfo_t *info, void *context) {
#ifdef __x86_64__
  uintptr_t address = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
#else
  uintptr_t address = ((ucontext_t *)context)->uc_mcontext.gregs[REG_EIP];
#endif
  // A jump into the program's data faults there too, but is no write.
  uintptr_t accessed = (uintptr_t)info->si_addr;
  if (signal == SIGSEGV && accessed != address && fizz_first_write(accessed)) return;
  struct state *s = fizz_state;
  if (!s->running) _exit(2);
  if (address < (uintptr_t)__executable_start || address >= (uintptr_t)etext) {
    // A resettable program calls only functions without state, so a fault in one can leak at worst.
    // An abort there means that the library found itself damaged.
    s->spoiled = signal == SIGABRT || ++s->library_crashes % CRASHES_PER_PROCESS == 0;
    address = 0;  // it differs between starts
  }
  fizz_end(FIZZ_CRASH, signal, address);
}

void fizz_catch_signals(void) {
  stack_t stack = {.ss_sp = fizz_map(0, SIGNAL_STACK_BYTES, MAP_PRIVATE),
                   .ss_size = SIGNAL_STACK_BYTES};
  sigaltstack(&stack, NULL);
  // The handler leaves by a jump, which would leave a deferred signal blocked.
  struct sigaction action = {.sa_sigaction = on_fatal_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) sigaction(fatal[i], &action, NULL);
}
