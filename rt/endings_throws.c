// Remembers where an exception was thrown. When one meets noexcept or is thrown again, the stack is
// unwound before the program ends, and would no longer tell one throw from another.
#include <unwind.h>

#include "endings.h"

WEAK const void *__cxa_current_exception_type(void);

static _Unwind_Reason_Code remember_frame(struct _Unwind_Context *context, void *argument) {
  struct throw_site *thrown = argument;
  uint32_t count = thrown->frame_count;  // another thread may throw meanwhile
  if (count >= FIZZ_MAX_FRAMES) return _URC_END_OF_STACK;
  thrown->frames[count] = _Unwind_GetIP(context) - 1;
  thrown->frame_count = count + 1;
  return _URC_NO_REASON;
}

// The pass calls this before each throw. It unwinds the stack, which only a judge has time for.
void __fizz_note_throw(const void *type) {
  struct state *s = fizz_state;
  if (!s || !s->setup.judge) return;
  s->thrown.type = type;
  s->thrown.frame_count = 0;
  fizz_leave_program();
  _Unwind_Backtrace(remember_frame, &s->thrown);
  fizz_enter_program(0);
}

// If the exception in flight is the one that was noted last, makes its stack the run's.
void fizz_note_stack_of_throw(struct state *s) {
  if (s->run.has_stack || !s->thrown.type || !__cxa_current_exception_type) return;
  if (__cxa_current_exception_type() != s->thrown.type) return;
  s->run.has_stack = true;
  s->run.result.notes = s->run.lasting_notes;
  s->walk = (struct walk){0};
  fizz_begin_stack(s, &s->walk);
  fizz_leave_program();
  for (uint32_t i = 0; i < s->thrown.frame_count && i < FIZZ_MAX_FRAMES; i++)
    fizz_add_frame(s, &s->walk, s->thrown.frames[i]);
  fizz_enter_program(0);
  fizz_end_stack(s, &s->walk);
}
