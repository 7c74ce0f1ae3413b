// Turns the signals that would kill the program into endings. The runtime's handler stays in front
// of the program's own, which may repair a fault but cannot hide one by ending the program.
#include <signal.h>
#include <string.h>

#include "endings.h"

enum { CRASHES_PER_PROCESS = 256 };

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
  bool is_real = info->si_code > 0 || signal == SIGABRT;
  if (is_real) fizz_note_fault(s, signal, info, context);
  call_handler(signal, info, context);
  s->run.fault_signal = 0;
}

static bool has_handler(int signal) {
  return wanted(signal)->handler != SIG_DFL && wanted(signal)->handler != SIG_IGN;
}

// Where any other stack than the runtime's ends is not known, but nothing else faults at its stack
// pointer.
static bool is_stack_overflow(const struct state *s, uintptr_t accessed, uintptr_t stack_pointer) {
  if (s->stack - accessed - 1 < GUARD_BYTES) return true;
  bool at_stack_pointer = accessed - stack_pointer + PAGE < (uintptr_t)2 * PAGE;
  return at_stack_pointer && (s->setup.enters_main || syscall(SYS_gettid) != syscall(SYS_getpid));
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
  bool again = s->run.fault_signal == signal && fizz_in_fault_handler(s);
  if (is_stack_overflow(s, accessed, registers[SP])) s->run.result.flags |= FIZZ_OVERFLOW;
  if (has_handler(signal) && !again) return let_handler_try(s, signal, info, context);
  bool in_library = address < (uintptr_t)__executable_start || address >= (uintptr_t)etext;
  if (in_library && !s->reset.restores_libraries) {
    // The fault is in a library. A program whose variables are restored calls only functions
    // without state, so they can leak at worst. The exception is an abort, which means that the
    // library found itself damaged.
    s->must_exit |= signal == SIGABRT || ++s->library_crashes % CRASHES_PER_PROCESS == 0;
  }
  fizz_end(FIZZ_CRASH, signal, accessed == address ? fizz_undo_call(registers) : address);
}

// ASan says more about a bad access than the signal does. The other sanitizers add nothing.
void fizz_catch_signals(struct state *s) {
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
