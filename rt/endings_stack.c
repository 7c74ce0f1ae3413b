// Where a run ended: the innermost place in the program's own code, and the stack if it is wanted.
#include <signal.h>
#include <string.h>
#include <unwind.h>

#include "endings.h"

// Enough for a sanitizer's frames, and then a full stack.
enum { MOST_STEPS = 4 * FIZZ_MAX_FRAMES };
// A block may come through a few functions that only allocate.
enum { TRAIL_FRAMES = 4 };

// base.h adds these for each file.
extern const struct { int32_t start, end; } __start_fizz_code[], __stop_fizz_code[];

static uintptr_t address_at(const int32_t *distance) { return (uintptr_t)distance + *distance; }

enum owner { NOBODY, TOOL, LIBRARY, PROGRAM };

// A task may abort in every run, so the last stretch between the runtime's files is remembered.
static bool is_runtime_code(struct state *s, uintptr_t address) {
  if (address >= s->other_code.start && address < s->other_code.end) return false;
  struct range gap = {0, UINTPTR_MAX};
  for (__auto_type code = __start_fizz_code; code < __stop_fizz_code; code++) {
    uintptr_t start = address_at(&code->start), end = address_at(&code->end);
    if (address >= start && address < end) return true;
    if (start == end) continue;
    if (end <= address && end > gap.start) gap.start = end;
    if (start > address && start < gap.end) gap.end = start;
  }
  s->other_code = gap;
  return false;
}

static enum owner owner_of(struct state *s, const struct object *object) {
  if (!object->name) return NOBODY;
  if (*object->name && !strchr(object->name, '/')) return NOBODY;  // the kernel's code has no file
  if (*object->name) return fizz_is_instrumented(object) ? PROGRAM : LIBRARY;
  uintptr_t offset = object->address - object->base;
  if (offset >= s->setup.sanitizer_start && offset < s->setup.sanitizer_end) return TOOL;
  return is_runtime_code(s, object->address) ? TOOL : PROGRAM;
}

// The same in every process: the offset in a file, under a hash of a library's name.
static uint64_t place_of(const struct object *object) {
  uint32_t hash = 0;
  const char *slash = strrchr(object->name, '/');
  for (const char *c = slash ? slash : object->name; *c; c++) hash = mix(hash + *c);
  return (uint64_t)hash << 32 ^ (object->address - object->base);
}

bool fizz_in_sanitizer(struct state *s, uintptr_t address) {
  struct object object = fizz_object_at(address);
  return owner_of(s, &object) == TOOL;
}

// Starts a walk that notes its frames, if there is room.
bool fizz_begin_stack(struct state *s, struct walk *walk) {
  if (!fizz_add_note(s, FIZZ_NOTE_STACK, 0)) return false;
  walk->noting = true;
  walk->first_note = walk->last_note = s->run.result.notes;
  return true;
}

// What lies below the program's outermost frame only started it.
void fizz_end_stack(struct state *s, const struct walk *walk) {
  s->run.result.notes = walk->last_note;
}

// Takes the next frame outwards, and says whether it wants more.
bool fizz_add_frame(struct state *s, struct walk *walk, uintptr_t address) {
  struct object object = fizz_object_at(address);
  enum owner owner = owner_of(s, &object);
  if (owner == PROGRAM && !walk->place) walk->place = place_of(&object);
  if (owner == PROGRAM && walk->own_frames++ < TRAIL_FRAMES)
    walk->trail = mix(walk->trail + place_of(&object));
  if (!walk->noting || walk->frames == FIZZ_MAX_FRAMES) return !walk->place;
  if (owner < LIBRARY) return true;
  uint64_t offset = address - object.base;
  size_t length = strnlen(object.name, FIZZ_PATH_BYTES);
  uint8_t *note = fizz_add_note(s, FIZZ_NOTE_FRAME, sizeof offset + length);
  if (!note) return false;
  memcpy(mempcpy(note, &offset, sizeof offset), object.name, length);
  walk->frames++;
  if (owner == PROGRAM || !walk->place) walk->last_note = s->run.result.notes;
  return true;
}

static _Unwind_Reason_Code take_step(struct _Unwind_Context *context, void *argument) {
  struct state *s = argument;
  struct walk *walk = &s->walk;
  int interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (++walk->steps == MOST_STEPS) return _URC_END_OF_STACK;
  if (interrupted && address == walk->from) walk->seeking = false;
  if (walk->seeking) return _URC_NO_REASON;
  if (walk->only_seeks) return _URC_END_OF_STACK;
  if (interrupted && !walk->place && walk->noting) {  // the frames so far were the signal's handler
    walk->frames = 0;
    s->run.result.notes = walk->last_note = walk->first_note;
  }
  return fizz_add_frame(s, walk, address - !interrupted) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void give_up(int signal) { __builtin_longjmp(fizz_state->walk.escape, 1); }

static __attribute__((noinline)) void try_unwinding(struct state *s) {
  if (!__builtin_setjmp(s->walk.escape)) _Unwind_Backtrace(take_step, s);
}

// The unwinder faults on a stack that the program has overwritten.
static void unwind(struct state *s) {
  struct sigaction before, during = {.sa_handler = give_up, .sa_flags = SA_ONSTACK | SA_NODEFER};
  __sigaction(SIGSEGV, &during, &before);
  try_unwinding(s);
  __sigaction(SIGSEGV, &before, NULL);
}

static _Unwind_Reason_Code stop_at_once(struct _Unwind_Context *context, void *argument) {
  return _URC_END_OF_STACK;
}

// In a static link the unwinder's first walk allocates, which would wait for ever in a run that
// aborts inside malloc.
void fizz_prepare_unwinder(void) { _Unwind_Backtrace(stop_at_once, NULL); }

// `address` is the innermost instruction, or 0 if only the stack can tell. `from` is as in a walk.
uint64_t fizz_locate(struct state *s, uintptr_t address, uintptr_t from) {
  s->walk = (struct walk){.from = from, .seeking = from};
  fizz_leave_program();
  if (!address || fizz_add_frame(s, &s->walk, address)) unwind(s);
  fizz_enter_program(0);
  return s->walk.place;
}

// A run has one such stack. That of a call of reach_error stays; that of an exit gives way.
void fizz_note_stack(struct state *s, uintptr_t address, uintptr_t from) {
  if (s->run.has_stack) return;
  s->run.has_stack = true;
  s->run.result.notes = s->run.lasting_notes;
  fizz_add_stack(s, address, from);
}

void fizz_add_stack(struct state *s, uintptr_t address, uintptr_t from) {
  s->walk = (struct walk){.from = from, .seeking = from};
  fizz_begin_stack(s, &s->walk);
  fizz_leave_program();
  unwind(s);
  if (address && !s->walk.place) fizz_add_frame(s, &s->walk, address);
  fizz_enter_program(0);
  fizz_end_stack(s, &s->walk);
}

// Whether the caller runs inside a handler of a signal that came at this address.
bool fizz_was_interrupted_at(struct state *s, uintptr_t address) {
  s->walk = (struct walk){.from = address, .seeking = true, .only_seeks = true};
  fizz_leave_program();
  unwind(s);
  fizz_enter_program(0);
  return !s->walk.seeking;
}
