// The layer that ends a run early, and finds out how and where it ended.
#ifndef FIZZ_ENDINGS_H
#define FIZZ_ENDINGS_H

#include <ucontext.h>

#include "counters.h"

#ifdef __x86_64__
enum { PC = REG_RIP, SP = REG_RSP, RESULT = REG_RAX };
#else
enum { PC = REG_EIP, SP = REG_ESP, RESULT = REG_EAX };
#endif

enum { SIGNAL_STACK_BYTES = 256 << 10 };

#pragma GCC visibility push(hidden)

// endings.c
void fizz_set_ending(struct state *s, enum fizz_ending ending, int signal, uint64_t place);
void fizz_note_ending(struct state *s, enum fizz_ending ending, int signal, uintptr_t address);
void fizz_note_exit(struct state *s, int status, uintptr_t caller);
_Noreturn void fizz_end(enum fizz_ending ending, int signal, uintptr_t address);
_Noreturn void fizz_violate(enum fizz_limit limit);
_Noreturn void fizz_exhaust_memory(uintptr_t address);

// endings_calls.c
void fizz_catch_endings(void);
void fizz_fail_new(void);

// endings_signals.c
void fizz_catch_signals(struct state *s);

// endings_faults.c
void fizz_note_fault(struct state *s, int signal, const siginfo_t *info, ucontext_t *context);
bool fizz_in_fault_handler(struct state *s);
uintptr_t fizz_unhandled_fault(struct state *s);
uintptr_t fizz_undo_call(greg_t *registers);

// endings_throws.c
void fizz_note_stack_of_throw(struct state *s);

// endings_hangs.c
void fizz_catch_hangs(void);

// endings_sanitizers.c
void fizz_watch_heap(struct state *s);
void fizz_end_construction(struct state *s);
void fizz_watch_sanitizers(struct state *s);

// endings_warnings.c
extern bool fizz_warned_at_start;

// endings_leaks.c
void fizz_check_leaks(void);

// endings_survivors.c
void fizz_map_survivors(struct state *s);
void fizz_note_allocation(struct state *s, const void *block);
void fizz_update_survivors(struct state *s);
bool fizz_survivors_are_reachable(struct state *s);

// endings_novelty.c
bool fizz_ending_is_news(struct state *s);
bool fizz_ending_is_novel(struct state *s);

// endings_stack.c
bool fizz_in_sanitizer(struct state *s, uintptr_t address);
bool fizz_begin_stack(struct state *s, struct walk *walk);
bool fizz_add_frame(struct state *s, struct walk *walk, uintptr_t address);
void fizz_end_stack(struct state *s, const struct walk *walk);
uint64_t fizz_locate(struct state *s, uintptr_t address, uintptr_t from);
void fizz_note_stack(struct state *s, uintptr_t address, uintptr_t from);
void fizz_add_stack(struct state *s, uintptr_t address, uintptr_t from);
void fizz_prepare_unwinder(void);
bool fizz_was_interrupted_at(struct state *s, uintptr_t address);

#pragma GCC visibility pop

INLINE bool is_fault(enum fizz_ending ending) {
  return ending == FIZZ_ABORTED || ending == FIZZ_ASSERTED || ending == FIZZ_CRASH ||
         ending == FIZZ_SANITIZED;
}

// Whether the run ended in a way that is a finding by itself, apart from reach_error. Under
// Test-Comp's rules an abort is an ordinary end.
INLINE bool shows_bug(const struct state *s) {
  enum fizz_ending ending = s->run.result.ending;
  if (ending != FIZZ_ABORTED && ending != FIZZ_ASSERTED) return is_fault(ending);
  return !s->run.result.error_site && (ending == FIZZ_ASSERTED || !s->setup.test_comp);
}

// Whether one block of this size overruns the memory.
INLINE bool is_too_large(const struct state *s, size_t size) {
  return size > s->batch.max_memory ||
         (s->setup.max_block_mib && size >> 20 >= s->setup.max_block_mib);
}

// Whether the server wants to hear of an exit with this status.
INLINE bool is_wanted_exit(const struct state *s, int status) {
  return s->setup.wants_exits && (status || s->input.must_return);
}

// The program has given this status, by returning from main or by a call of exit.
INLINE void note_return(struct state *s, int status) {
  s->run.fault_signal = 0;
  s->run.result.status = status & 0xff;
  s->run.result.flags |= FIZZ_EXITED;
}

#endif
