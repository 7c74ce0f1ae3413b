// Where a run ended: the innermost place in the program's own code, and the stack if it is wanted.
#include <signal.h>
#include <string.h>
#include <unwind.h>

#include "runtime.h"

// Enough for a sanitizer's frames, and then a full stack.
enum { MOST_STEPS = 4 * FIZZ_MAX_FRAMES };

// runtime.h adds these for each file.
extern const struct { int32_t start, end; } __start_fizz_code[], __stop_fizz_code[];

static uintptr_t address_at(const int32_t *distance) { return (uintptr_t)distance + *distance; }

enum owner { NOBODY, TOOL, LIBRARY, PROGRAM };

static enum owner owner_of(const struct state *s, const struct object *object) {
  if (!object->name) return NOBODY;
  if (*object->name && !strchr(object->name, '/')) return NOBODY;  // the kernel's code has no file
  if (*object->name) return fizz_is_instrumented(object) ? PROGRAM : LIBRARY;
  uintptr_t offset = object->address - object->base;
  if (offset >= s->setup.sanitizer_start && offset < s->setup.sanitizer_end) return TOOL;
  for (__auto_type code = __start_fizz_code; code < __stop_fizz_code; code++)
    if (object->address >= address_at(&code->start) && object->address < address_at(&code->end))
      return TOOL;
  return PROGRAM;
}

// The same in every process: the offset in a file, under a hash of a library's name.
static uint64_t place_of(const struct object *object) {
  uint32_t hash = 0;
  const char *slash = strrchr(object->name, '/');
  for (const char *c = slash ? slash : object->name; *c; c++) hash = mix(hash + *c);
  return (uint64_t)hash << 32 ^ (object->address - object->base);
}

// Takes the next frame outwards, and says whether it wants more.
bool fizz_add_frame(struct walk *walk, uintptr_t address) {
  struct state *s = fizz_state;
  struct object object = fizz_object_at(address);
  enum owner owner = owner_of(s, &object);
  if (owner == PROGRAM && !walk->place) walk->place = place_of(&object);
  if (s->setup.quiet || s->run.has_stack || walk->frames == FIZZ_MAX_FRAMES) return !walk->place;
  if (owner < LIBRARY) return true;
  struct fizz_frame *frame = &s->region->frames[walk->frames++];
  frame->address = address - object.base;
  size_t length = strnlen(object.name, sizeof frame->object - 1);
  memcpy(frame->object, object.name, length);
  frame->object[length] = 0;
  // What lies below the program's outermost frame only started it.
  if (owner == PROGRAM || !walk->place) s->region->frame_count = walk->frames;
  return true;
}

static _Unwind_Reason_Code take_step(struct _Unwind_Context *context, void *argument) {
  struct walk *walk = argument;
  int interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (interrupted && !walk->place) walk->frames = 0;  // those were the signal's handler
  bool more = fizz_add_frame(walk, address - !interrupted) && ++walk->steps < MOST_STEPS;
  return more ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void give_up(int signal) { __builtin_longjmp(fizz_state->walk.escape, 1); }

static __attribute__((noinline)) void unwind(struct walk *walk) {
  if (!__builtin_setjmp(walk->escape)) _Unwind_Backtrace(take_step, walk);
}

// `address` is the innermost instruction, or 0 if only the stack can tell.
uint64_t fizz_locate(struct state *s, uintptr_t address) {
  struct walk *walk = &s->walk;
  *walk = (struct walk){0};
  if (address && s->setup.quiet && !fizz_add_frame(walk, address)) return walk->place;
  // The unwinder faults on a stack that the program has overwritten.
  struct sigaction before, during = {.sa_handler = give_up, .sa_flags = SA_ONSTACK | SA_NODEFER};
  sigaction(SIGSEGV, &during, &before);
  unwind(walk);
  sigaction(SIGSEGV, &before, NULL);
  if (address && !walk->place) fizz_add_frame(walk, address);
  s->run.has_stack = true;
  return walk->place;
}
