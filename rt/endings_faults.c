// Remembers a fault while the program's own signal handler runs. If that handler ends the program,
// the fault is reported, at the place where it happened.
#include "endings.h"

// Where the fault in run.fault_signal interrupted the program.
static ucontext_t *fault_context;
static uintptr_t fault_address;
static bool fault_is_call;  // to an invalid address

// After a call to an invalid address, sets the registers back to the caller, where the unwinder can
// start. Returns the address of the call, or 0.
uintptr_t fizz_undo_call(greg_t *registers) {
  uintptr_t *top = (uintptr_t *)registers[SP];
  // A return to an invalid address may have left no stack at all.
  unsigned char resident;
  if (syscall(SYS_mincore, (uintptr_t)top & -PAGE, (size_t)1, &resident) || !(resident & 1))
    return 0;
  registers[SP] = (greg_t)(top + 1);
  return registers[PC] = (greg_t)(*top - 1);
}

void fizz_note_fault(struct state *s, int signal, const siginfo_t *info, ucontext_t *context) {
  uintptr_t address = context->uc_mcontext.gregs[PC];
  fault_context = context;
  fault_address = address;
  fault_is_call = signal == SIGSEGV && (uintptr_t)info->si_addr == address;
  s->run.fault_place = fault_is_call ? 0 : fizz_locate(s, address, address);
  s->run.fault_signal = signal;
}

// Whether the caller runs inside the handler of the fault that was noted last.
bool fizz_in_fault_handler(struct state *s) { return fizz_was_interrupted_at(s, fault_address); }

// If the caller runs inside a handler of a fault, returns the fault's address. Otherwise that
// handler has left by a long jump, and the program has gone on.
uintptr_t fizz_unhandled_fault(struct state *s) {
  if (fizz_in_fault_handler(s))
    return fault_is_call ? fizz_undo_call(fault_context->uc_mcontext.gregs) : fault_address;
  s->run.fault_signal = 0;
  return 0;
}
