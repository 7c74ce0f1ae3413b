// Every way in which a run ends early. The pass sends exit, abort and assert here.
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "runtime.h"

WEAK void __asan_handle_no_return(void);

typedef void (*handler)(void);
WEAK handler set_terminate(handler) __asm__("_ZSt13set_terminatePFvvE");
WEAK handler set_new_handler(handler) __asm__("_ZSt15set_new_handlerPFvvE");

static handler usual_terminate;

void fizz_set_ending(struct state *s, enum fizz_ending ending, int signal, uint64_t place) {
  if (s->run.ended) return;
  s->run.result.ending = ending;
  s->run.result.signal = signal;
  s->run.result.address = place;
  s->run.ended = true;
}

// A search needs a stack only of a run that the server will hear of.
static void note_place(struct state *s, uintptr_t address, uintptr_t from) {
  s->run.result.address = fizz_locate(s, address, from);
  uint8_t signal = s->run.result.signal;
  bool by_access = s->run.result.ending == FIZZ_SANITIZED || signal == SIGSEGV || signal == SIGBUS;
  bool ordinary = is_fault(s->run.result.ending) && !shows_bug(s);
  if (!by_access && !ordinary && s->run.result.ending != FIZZ_OUT_OF_MEMORY)
    s->run.context = __fizz_frame | DEPTH_MASK;
  if (s->setup.judge || (!ordinary && fizz_ending_is_news(s))) fizz_note_stack(s, address, from);
}

// However a handler of a fault ends the program, the fault is what ended it.
static bool note_unhandled_fault(struct state *s, enum fizz_ending ending) {
  uint8_t signal = s->run.fault_signal;
  uintptr_t address = signal ? fizz_unhandled_fault(s) : 0;
  if (!address) return false;
  if (ending == FIZZ_SANITIZED)
    fizz_set_ending(s, FIZZ_SANITIZED, 0, 0);
  else
    fizz_set_ending(s, FIZZ_CRASH, signal, 0);
  s->spoiled = true;
  note_place(s, address, address);
  return true;
}

static void note_ending(struct state *s, enum fizz_ending ending, int signal, uintptr_t address) {
  if (s->run.ended || (ending != FIZZ_VIOLATION && note_unhandled_fault(s, ending))) return;
  uint64_t place = s->run.result.address;  // of an exit, or the site at which the steps ran out
  fizz_set_ending(s, ending, signal, place);
  if (is_fault(ending) || ending == FIZZ_OUT_OF_MEMORY) note_place(s, address, 0);
}

// Unless its variables can be restored, a harness's process outlives only a run that was cut short
// between two of its own instructions, with nothing locked.
static bool can_go_on(const struct state *s, enum fizz_ending ending) {
  if (!s->setup.in_process || s->spoiled) return false;
  return s->setup.resettable || s->restores ||
         (!is_fault(ending) && !s->setup.cuts_spoil && single_threaded());
}

void fizz_end(enum fizz_ending ending, int signal, uintptr_t address) {
  struct state *s = fizz_state;
  if (!is_intact(s)) {
    if (is_fault(ending)) fizz_die_of(signal ? signal : SIGABRT);
    sys_exit(0);
  }
  if (!single_threaded()) fizz_lock(s);  // no other thread may be left halfway through a record
  note_ending(s, ending, signal, address);
  if (!can_go_on(s, ending)) sys_exit(0);
  if (__asan_handle_no_return) __asan_handle_no_return();
  __builtin_longjmp(s->leave, 1);
}

void fizz_violate(enum fizz_limit limit) {
  if (!fizz_state->run.ended) fizz_state->run.result.limit = limit;
  fizz_end(FIZZ_VIOLATION, 0, 0);
}

// The C library's heap is full, perhaps of what earlier runs left.
void fizz_exhaust_memory(uintptr_t address) {
  struct state *s = fizz_state;
  if (!s) abort();
  s->spoiled = true;
  s->must_repeat = s->runs_here > 1;
  fizz_end(FIZZ_OUT_OF_MEMORY, 0, address);
}

// The program has given this status, by returning from main or by a call of exit.
void fizz_note_return(struct state *s, int status) {
  s->run.fault_signal = 0;
  s->run.result.status = status & 0xff;
  s->run.result.flags |= FIZZ_EXITED;
}

static void note_exit(struct state *s, int status, uintptr_t caller) {
  if (!is_intact(s)) return;
  if (note_unhandled_fault(s, FIZZ_NORMAL)) sys_exit(0);
  fizz_note_return(s, status);
  if (!s->setup.wants_exits || (!status && s->setup.source != FIZZ_HARNESS)) return;
  bool had_stack = s->run.has_stack;
  note_place(s, caller, 0);
  s->run.has_stack = had_stack;  // a destructor may yet crash, and then its stack matters more
}

_Noreturn void __fizz_exit(int status) {
  struct state *s = fizz_state;
  if (s) note_exit(s, status, CALLER());
  if (s && (s->setup.resettable || s->setup.source == FIZZ_HARNESS)) fizz_end(FIZZ_NORMAL, 0, 0);
  exit(status);
}

// After vfork, _exit ends another process in this one's memory.
_Noreturn void __fizz_exit_at_once(int status) {
  struct state *s = fizz_state;
  if (s && (s->setup.resettable || syscall(SYS_getpid) == s->worker))
    note_exit(s, status, CALLER());
  if (s && s->setup.resettable) fizz_end(FIZZ_NORMAL, 0, 0);
  _exit(status);
}

// Code that fizz did not compile calls the C library's exit.
static void on_exit_call(int status, void *unused) {
  struct state *s = fizz_state;
  if (!s || !s->running) return;
  if (!(s->run.result.flags & FIZZ_EXITED)) note_exit(s, status, 0);
  fizz_check_leaks();
}

_Noreturn void __fizz_abort(void) {
  if (fizz_state) fizz_end(FIZZ_ABORTED, 0, CALLER());
  abort();
}

_Noreturn void __fizz_assert_fail(const char *assertion, const char *file, unsigned line,
                                  const char *function) {
  struct state *s = fizz_state;
  if (s && is_intact(s)) note_ending(s, FIZZ_ASSERTED, 0, CALLER());
  // If somebody reads standard error, the C library prints its message.
  if (!s || !s->setup.quiet) __assert_fail(assertion, file, line, function);
  if (s->run.has_stack) {
    char text[PAGE];
    int size =
        snprintf(text, sizeof text, "%s:%u: Assertion `%s' failed.\n", file, line, assertion);
    sys_write(REPORT_FD, text, size < PAGE ? size : PAGE - 1);
  }
  fizz_end(FIZZ_ASSERTED, 0, CALLER());
}

// A larger array would put the stack pointer beyond the guard, into whatever lies there.
void __fizz_check_alloca(uintptr_t size) {
  if (size <= FIZZ_STACK_BYTES || !fizz_state) return;
  fizz_state->run.result.flags |= FIZZ_OVERFLOW;
  fizz_end(FIZZ_CRASH, SIGSEGV, CALLER());
}

static void on_terminate(void) {
  if (fizz_state) note_ending(fizz_state, FIZZ_ABORTED, 0, 0);
  usual_terminate();
}

static void on_failed_new(void) { fizz_exhaust_memory(0); }

// An uncaught exception is an abort, but a new that fails is the memory limit.
void fizz_catch_endings(void) {
  if (set_terminate) usual_terminate = set_terminate(on_terminate);
  handler own = set_new_handler ? set_new_handler(on_failed_new) : NULL;
  if (own) set_new_handler(own);
  on_exit(on_exit_call, NULL);
}
