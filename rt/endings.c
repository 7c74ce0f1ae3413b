// Records how a run ends, and leaves the program for the next run or ends the worker.
#include <signal.h>
#include <stdlib.h>

#include "endings.h"

WEAK void __asan_handle_no_return(void);

// The first ending of a run is final.
void fizz_set_ending(struct state *s, enum fizz_ending ending, int signal, uint64_t place) {
  if (s->run.ended) return;
  s->run.result.ending = ending;
  s->run.result.signal = signal;
  s->run.result.address = place;
  s->run.ended = true;
}

// Notes where the run ended. A whole stack is costly, so a search takes one only if the server will
// hear of the run.
static void note_place(struct state *s, uintptr_t address, uintptr_t from) {
  s->run.result.address = fizz_locate(s, address, from);
  uint8_t signal = s->run.result.signal;
  bool by_access = s->run.result.ending == FIZZ_SANITIZED || signal == SIGSEGV || signal == SIGBUS;
  bool ordinary = is_fault(s->run.result.ending) && !shows_bug(s);
  if (!by_access && !ordinary && s->run.result.ending != FIZZ_OUT_OF_MEMORY)
    s->run.context = __fizz_frame | DEPTH_MASK;
  if (s->setup.judge || (!ordinary && fizz_ending_is_news(s))) fizz_note_stack(s, address, from);
}

// If the program is ending inside its own handler of a fault, reports that fault as the ending.
static bool note_unhandled_fault(struct state *s, enum fizz_ending ending) {
  uint8_t signal = s->run.fault_signal;
  uintptr_t address = signal ? fizz_unhandled_fault(s) : 0;
  if (!address) return false;
  if (ending == FIZZ_SANITIZED)
    fizz_set_ending(s, FIZZ_SANITIZED, 0, 0);
  else
    fizz_set_ending(s, FIZZ_CRASH, signal, 0);
  if (!s->reset.restores_libraries) s->must_exit = true;
  note_place(s, address, address);
  return true;
}

void fizz_note_ending(struct state *s, enum fizz_ending ending, int signal, uintptr_t address) {
  if (s->run.ended || (ending != FIZZ_VIOLATION && note_unhandled_fault(s, ending))) return;
  uint64_t place = s->run.result.address;  // of an exit, or the site at which the steps ran out
  fizz_set_ending(s, ending, signal, place);
  if (is_fault(ending) || ending == FIZZ_OUT_OF_MEMORY) note_place(s, address, 0);
}

static bool worker_survives(const struct state *s, enum fizz_ending ending) {
  if (s->must_exit) return false;
  return s->reset.restores || (s->reset.survives && s->reset.survives(s, ending));
}

void fizz_end(enum fizz_ending ending, int signal, uintptr_t address) {
  struct state *s = fizz_state;
  if (!is_intact(s)) {
    if (is_fault(ending)) fizz_die_of(signal ? signal : SIGABRT);
    sys_exit(0);
  }
  if (!single_threaded()) fizz_lock(s);  // no other thread may be left halfway through a record
  fizz_note_ending(s, ending, signal, address);
  if (!worker_survives(s, ending)) sys_exit(0);
  if (__asan_handle_no_return && !s->reset.restores_libraries) __asan_handle_no_return();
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
  s->must_exit = true;
  s->must_repeat = s->runs_here > 1;
  fizz_end(FIZZ_OUT_OF_MEMORY, 0, address);
}

// The program has called exit or one of its relatives.
void fizz_note_exit(struct state *s, int status, uintptr_t caller) {
  if (!is_intact(s)) return;
  if (note_unhandled_fault(s, FIZZ_NORMAL)) sys_exit(0);
  note_return(s, status);
  if (!is_wanted_exit(s, status)) return;
  bool had_stack = s->run.has_stack;
  note_place(s, caller, 0);
  s->run.has_stack = had_stack;  // a destructor may yet crash, and then its stack matters more
}
