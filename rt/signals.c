// Turns the signals that would kill the program into endings.
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include "runtime.h"

enum { SIGNAL_STACK_BYTES = 256 << 10, CRASHES_PER_PROCESS = 256 };

#ifdef __x86_64__
enum { PC = REG_RIP, SP = REG_RSP };
#else
enum { PC = REG_EIP, SP = REG_ESP };
#endif

extern const char __executable_start[], etext[];

void fizz_die_of(int number) {
  sigset_t none;
  sigemptyset(&none);
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  sigprocmask(SIG_SETMASK, &none, NULL);
  (void)raise(number);
  _exit(2);
}

// After a call to nowhere the unwinder can only start from the caller.
static uintptr_t undo_call(const struct state *s, greg_t *registers) {
  uintptr_t *top = (uintptr_t *)registers[SP];
  if ((uintptr_t)top - s->stack >= FIZZ_STACK_BYTES - sizeof *top) return 0;
  registers[SP] = (greg_t)(top + 1);
  return registers[PC] = (greg_t)(*top - 1);
}

static void on_fatal_signal(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  uintptr_t address = registers[PC], accessed = signal == SIGSEGV ? (uintptr_t)info->si_addr : 1;
  // A jump into the program's data faults there too, but is no write.
  if (accessed != address && fizz_first_write(accessed)) return;
  struct state *s = fizz_state;
  if (!s) fizz_die_of(signal);
  // Without fizz, neither of these faults would have happened.
  if (accessed - (uintptr_t)s->region < sizeof *s->region) s->last_seal = 0;
  if (!state_is_sealed(s) || !s->running) _exit(2);
  if (s->stack - accessed - 1 < GUARD_BYTES) s->run.result.flags |= FIZZ_OVERFLOW;
  if (address < (uintptr_t)__executable_start || address >= (uintptr_t)etext) {
    // A resettable program calls only functions without state, so a fault in one can leak at worst.
    // An abort there means that the library found itself damaged. Streams do have state.
    s->spoiled |=
        signal == SIGABRT || reads_file(s) || ++s->library_crashes % CRASHES_PER_PROCESS == 0;
  }
  fizz_end(FIZZ_CRASH, signal, accessed == address ? undo_call(s, registers) : address);
}

static void on_hang(int signal) {
  if (fizz_state && is_intact(fizz_state)) fizz_locate(fizz_state, 0);
  _exit(0);
}

// ASan has a stack for signals, and says more about a bad access than the signal does.
void fizz_catch_signals(const struct state *s, bool asan) {
  if (!asan) {
    stack_t stack = {.ss_sp = fizz_map(0, SIGNAL_STACK_BYTES, MAP_PRIVATE),
                     .ss_size = SIGNAL_STACK_BYTES};
    sigaltstack(&stack, NULL);
  }
  // The handler leaves by a jump, which would leave a deferred signal blocked.
  struct sigaction action = {.sa_sigaction = on_fatal_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  static const int fatal[] = {SIGILL, SIGTRAP, SIGABRT, SIGSEGV, SIGBUS, SIGFPE};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal && !(asan && fatal[i] == SIGSEGV); i++)
    sigaction(fatal[i], &action, NULL);
  if (!s->setup.quiet)
    sigaction(HANG_SIGNAL, &(struct sigaction){.sa_handler = on_hang, .sa_flags = SA_ONSTACK},
              NULL);
}
