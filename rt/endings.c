// Every way in which a run ends early. The pass sends exit, abort and assert here.
#include <assert.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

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

static void note_ending(struct state *s, enum fizz_ending ending, int signal, uintptr_t address) {
  if (s->run.ended) return;
  fizz_set_ending(s, ending, signal, 0);
  if (is_fault(ending))
    s->run.result.address = fizz_locate(s, address);
  else if (ending == FIZZ_OUT_OF_MEMORY && !s->setup.quiet)
    fizz_locate(s, 0);
}

// Unless its variables can be restored, a harness's process outlives only a run that was cut short
// between two of its own instructions, with nothing locked.
static bool can_go_on(const struct state *s, enum fizz_ending ending) {
  if (!s->setup.in_process || s->spoiled) return false;
  return s->setup.resettable || s->restores ||
         (!is_fault(ending) && !s->setup.locks && single_threaded());
}

void fizz_end(enum fizz_ending ending, int signal, uintptr_t address) {
  struct state *s = fizz_state;
  if (!is_intact(s)) {
    if (is_fault(ending)) fizz_die_of(signal ? signal : SIGABRT);
    _exit(0);
  }
  if (!single_threaded()) fizz_lock(s);  // no other thread may be left halfway through a record
  note_ending(s, ending, signal, address);
  if (!can_go_on(s, ending)) _exit(0);
  if (__asan_handle_no_return) __asan_handle_no_return();
  __builtin_longjmp(s->leave, 1);
}

void fizz_violate(enum fizz_limit limit) {
  if (!fizz_state->run.ended) fizz_state->run.result.limit = limit;
  fizz_end(FIZZ_VIOLATION, 0, 0);
}

// The C library's heap is full, perhaps of what earlier runs left.
void fizz_exhaust_memory(void) {
  struct state *s = fizz_state;
  if (!s) abort();
  s->spoiled = true;
  s->suspect |= s->runs_here > 1;
  fizz_end(FIZZ_OUT_OF_MEMORY, 0, 0);
}

_Noreturn void __fizz_exit(int status) {
  struct state *s = fizz_state;
  if (s && (s->setup.resettable || s->setup.source == FIZZ_HARNESS)) fizz_end(FIZZ_NORMAL, 0, 0);
  exit(status);
}

// After vfork, _exit ends another process in this one's memory.
_Noreturn void __fizz_exit_at_once(int status) {
  if (fizz_state && fizz_state->setup.resettable) fizz_end(FIZZ_NORMAL, 0, 0);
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
  if (s) note_ending(s, FIZZ_ASSERTED, 0, CALLER());
  __assert_fail(assertion, file, line, function);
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

// An uncaught exception is an abort, but a new that fails is the memory limit.
void fizz_catch_exceptions(void) {
  if (set_terminate) usual_terminate = set_terminate(on_terminate);
  handler own = set_new_handler ? set_new_handler(fizz_exhaust_memory) : NULL;
  if (own) set_new_handler(own);
}
