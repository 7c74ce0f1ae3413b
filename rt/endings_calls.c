// The calls by which a program ends itself. The pass sends exit, abort and assert here.
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

#include "endings.h"

typedef void (*handler)(void);
WEAK handler set_terminate(handler) __asm__("_ZSt13set_terminatePFvvE");
WEAK handler set_new_handler(handler) __asm__("_ZSt15set_new_handlerPFvvE");
WEAK void throw_bad_alloc(void) __asm__("_ZSt17__throw_bad_allocv");
WEAK const void *__cxa_current_exception_type(void);
extern WEAK const char bad_alloc_type[] __asm__("_ZTISt9bad_alloc");

static handler usual_terminate;

_Noreturn void __fizz_exit(int status) {
  struct state *s = fizz_state;
  if (s) fizz_note_exit(s, status, CALLER());
  if (s && (s->reset.contained || s->input.must_return)) fizz_end(FIZZ_NORMAL, 0, 0);
  exit(status);
}

// After vfork, _exit ends another process in this one's memory.
_Noreturn void __fizz_exit_at_once(int status) {
  struct state *s = fizz_state;
  if (s && (s->reset.contained || syscall(SYS_getpid) == s->worker))
    fizz_note_exit(s, status, CALLER());
  if (s && s->reset.contained) fizz_end(FIZZ_NORMAL, 0, 0);
  _exit(status);
}

// Code that fizz did not compile calls the C library's exit.
static void on_exit_call(int status, void *unused) {
  struct state *s = fizz_state;
  if (!s || !s->running) return;
  if (!(s->run.result.flags & FIZZ_EXITED)) fizz_note_exit(s, status, 0);
  fizz_check_leaks();
}

_Noreturn void __fizz_abort(void) {
  if (fizz_state) fizz_end(FIZZ_ABORTED, 0, CALLER());
  abort();
}

_Noreturn void __fizz_assert_fail(const char *assertion, const char *file, unsigned line,
                                  const char *function) {
  struct state *s = fizz_state;
  if (s && is_intact(s)) fizz_note_ending(s, FIZZ_ASSERTED, 0, CALLER());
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

// To leave std::bad_alloc uncaught is the usual way to deal with it, and no bug.
static bool dies_of_chosen_failure(const struct state *s) {
  return s && s->run.counted.threw && __cxa_current_exception_type &&
         __cxa_current_exception_type() == bad_alloc_type;
}

static void on_terminate(void) {
  if (dies_of_chosen_failure(fizz_state)) fizz_end(FIZZ_NORMAL, 0, 0);
  if (fizz_state) {
    fizz_note_stack_of_throw(fizz_state);
    fizz_note_ending(fizz_state, FIZZ_ABORTED, 0, 0);
  }
  usual_terminate();
}

static void on_failed_new(void) { fizz_exhaust_memory(0); }

// Does what operator new does when it gets no memory. If the program's own handler returns, the
// second attempt succeeds.
void fizz_fail_new(void) {
  if (!set_new_handler || !throw_bad_alloc) return;
  handler current = set_new_handler(NULL);
  set_new_handler(current);
  fizz_state->run.counted.threw = true;
  if (current && current != on_failed_new)
    current();
  else
    throw_bad_alloc();
}

// An uncaught exception is an abort, but a new that fails is the memory limit.
void fizz_catch_endings(void) {
  if (set_terminate) usual_terminate = set_terminate(on_terminate);
  handler own = set_new_handler ? set_new_handler(on_failed_new) : NULL;
  if (own) set_new_handler(own);
  on_exit(on_exit_call, NULL);
}
