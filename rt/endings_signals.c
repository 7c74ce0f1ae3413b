// Turns the signals that would kill the program into endings. The runtime's handler stays in front
// of the program's own, which may repair a fault but cannot hide one by ending the program.
#include <signal.h>
#include <string.h>
#include <ucontext.h>

#include "runtime.h"

enum { SIGNAL_STACK_BYTES = 256 << 10, CRASHES_PER_PROCESS = 256 };

#ifdef __x86_64__
enum { PC = REG_RIP, SP = REG_RSP };
#else
enum { PC = REG_EIP, SP = REG_ESP };
#endif

extern const char __executable_start[], etext[];
WEAK void __asan_init(void);

static const int fatal[] = {SIGILL, SIGTRAP, SIGABRT, SIGSEGV, SIGBUS, SIGFPE};

enum { FATAL_SIGNALS = sizeof fatal / sizeof *fatal };

// A struct sigaction without its unused bytes. Every byte here is restored after every run.
struct action {
  union {
    sighandler_t handler;
    void (*handler_with_info)(int, siginfo_t *, void *);
  };
  int flags;
  uint64_t mask;
};

// What the program, or ASan, believes to be installed for each of the fatal signals.
static struct action actions[FATAL_SIGNALS];

// Returns NULL for a signal that is not fatal.
static struct action *wanted(int signal) {
  for (int i = 0; i < FATAL_SIGNALS; i++)
    if (fatal[i] == signal) return &actions[i];
  return NULL;
}

static struct action packed(const struct sigaction *full) {
  struct action action = {.handler = full->sa_handler, .flags = full->sa_flags};
  memcpy(&action.mask, &full->sa_mask, sizeof action.mask);
  return action;
}

// Where the fault in run.fault_signal interrupted the program.
static ucontext_t *fault_context;
static uintptr_t fault_address;
static bool fault_is_call;  // to nowhere

void fizz_die_of(int number) {
  sigset_t none;
  sigemptyset(&none);
  __sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  sys_sigprocmask(SIG_SETMASK, &none, NULL);
  syscall(SYS_tgkill, syscall(SYS_getpid), syscall(SYS_gettid), number);
  sys_exit(2);
}

// After a call to nowhere the unwinder can only start from the caller.
static uintptr_t undo_call(greg_t *registers) {
  uintptr_t *top = (uintptr_t *)registers[SP];
  // A return to nowhere may have left no stack at all.
  unsigned char resident;
  if (syscall(SYS_mincore, (uintptr_t)top & -PAGE, (size_t)1, &resident) || !(resident & 1))
    return 0;
  registers[SP] = (greg_t)(top + 1);
  return registers[PC] = (greg_t)(*top - 1);
}

// If the caller runs inside a handler of a fault, returns the fault's address. Otherwise that
// handler has left by a long jump, and the program has gone on.
uintptr_t fizz_unhandled_fault(struct state *s) {
  if (fizz_was_interrupted_at(s, fault_address))
    return fault_is_call ? undo_call(fault_context->uc_mcontext.gregs) : fault_address;
  s->run.fault_signal = 0;
  return 0;
}

static void call_handler(int signal, siginfo_t *info, void *context) {
  struct action action = *wanted(signal);
  if (action.flags & SA_RESETHAND) wanted(signal)->handler = SIG_DFL;
  fizz_mark_initialized(info, sizeof *info);
  fizz_mark_initialized(context, sizeof(ucontext_t));
  fizz_leave_program();
  fizz_enter_program(3);
  if (action.flags & SA_SIGINFO)
    action.handler_with_info(signal, info, context);
  else
    action.handler(signal);
}

// The supervisor reports the fault if the worker dies before the handler is back.
static void let_handler_try(struct state *s, int signal, siginfo_t *info, ucontext_t *context) {
  uintptr_t address = context->uc_mcontext.gregs[PC];
  bool is_real = info->si_code > 0 || signal == SIGABRT;
  if (is_real) {
    fault_context = context;
    fault_address = address;
    fault_is_call = signal == SIGSEGV && (uintptr_t)info->si_addr == address;
    s->run.fault_place = fault_is_call ? 0 : fizz_locate(s, address, address);
    s->run.fault_signal = signal;
  }
  call_handler(signal, info, context);
  s->run.fault_signal = 0;
}

static bool has_handler(int signal) {
  return wanted(signal)->handler != SIG_DFL && wanted(signal)->handler != SIG_IGN;
}

static void on_fatal_signal(int signal, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  uintptr_t address = registers[PC], accessed = signal == SIGSEGV ? (uintptr_t)info->si_addr : 1;
  // A jump into the program's data faults there too, but is no write.
  if (accessed != address && fizz_first_write(accessed)) return;
  if (wanted(signal)->handler == SIG_IGN && info->si_code <= 0 && signal != SIGABRT) return;
  struct state *s = fizz_state;
  // Without fizz, this fault would not have happened.
  if (s && accessed - (uintptr_t)s->region < sizeof *s->region) s->last_seal = 0;
  if (s && !state_is_sealed(s)) sys_exit(2);
  if (!s || !s->running) {
    if (has_handler(signal)) return call_handler(signal, info, context);
    if (s) sys_exit(2);
    fizz_die_of(signal);
  }
  // A handler that gets its own signal again has failed.
  bool again = s->run.fault_signal == signal && fizz_was_interrupted_at(s, fault_address);
  if (s->stack - accessed - 1 < GUARD_BYTES) s->run.result.flags |= FIZZ_OVERFLOW;
  if (has_handler(signal) && !again) return let_handler_try(s, signal, info, context);
  if (address < (uintptr_t)__executable_start || address >= (uintptr_t)etext) {
    // A resettable program calls only functions without state, so a fault in one can leak at worst.
    // An abort there means that the library found itself damaged. Streams do have state.
    s->spoiled |=
        signal == SIGABRT || reads_file(s) || ++s->library_crashes % CRASHES_PER_PROCESS == 0;
  }
  fizz_end(FIZZ_CRASH, signal, accessed == address ? undo_call(registers) : address);
}

// ASan says more about a bad access than the signal does. The other sanitizers add nothing.
void fizz_catch_signals(const struct state *s) {
  stack_t stack;
  syscall(SYS_sigaltstack, NULL, &stack);
  if (stack.ss_flags & SS_DISABLE || stack.ss_size < SIGNAL_STACK_BYTES) {
    stack = (stack_t){.ss_sp = fizz_map(0, SIGNAL_STACK_BYTES, MAP_PRIVATE),
                      .ss_size = SIGNAL_STACK_BYTES};
    syscall(SYS_sigaltstack, &stack, NULL);
  }
  // The handler leaves by a jump, which would leave a deferred signal blocked.
  struct sigaction action = {.sa_sigaction = on_fatal_signal,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (int i = 0; i < FATAL_SIGNALS; i++) {
    struct sigaction before;
    sigaction(fatal[i], NULL, &before);  // through a sanitizer, which may have wrapped the handler
    if (!__asan_init && fizz_in_sanitizer(s, (uintptr_t)before.sa_handler))
      before.sa_handler = SIG_DFL;
    actions[i] = packed(&before);
    __sigaction(fatal[i], &action, NULL);
  }
}

static bool is_caught(int signal) { return fizz_state && wanted(signal); }

// The pass sends the program's calls of sigaction and signal here.
int __fizz_sigaction(int signal, const struct sigaction *action, struct sigaction *before) {
  if (!is_caught(signal)) return sigaction(signal, action, before);
  struct action old = *wanted(signal);
  if (action) *wanted(signal) = packed(action);
  if (!before) return 0;
  *before = (struct sigaction){.sa_handler = old.handler, .sa_flags = old.flags};
  memcpy(&before->sa_mask, &old.mask, sizeof old.mask);
  fizz_mark_initialized(before, sizeof *before);
  return 0;
}

static sighandler_t replace_handler(int signal, sighandler_t handler, int flags) {
  sighandler_t before = wanted(signal)->handler;
  *wanted(signal) = (struct action){.handler = handler, .flags = flags};
  return before;
}

sighandler_t __fizz_signal(int number, sighandler_t handler) {
  return is_caught(number) ? replace_handler(number, handler, 0) : signal(number, handler);
}

// What signal means under -std=c99.
sighandler_t __fizz_sysv_signal(int number, sighandler_t handler) {
  if (!is_caught(number)) return __sysv_signal(number, handler);
  return replace_handler(number, handler, (int)SA_RESETHAND);
}
