// What the pass leaves in each module, and the runtime functions that the module calls.
//
// A site is one instrumented instruction. It has a counter, or slot, for each outcome (false
// first) in each copy of its function's counters. The calling context picks the copy:
//
//   slot = function's first slot + 2 * (context % copies * sites + site) + outcome
//
// The program adds 1 to the slot and calls a hook only if the sum has FIZZ_HOT set. The runtime
// presets that bit in the slots that it wants to hear from; the others call once in 64 passes.
#ifndef FIZZ_MODULE_H
#define FIZZ_MODULE_H

#include <stdint.h>

enum {
  FIZZ_ABI_VERSION = 6,
  FIZZ_HOT = 0x80,
  // __fizz_frame holds the context above these bits and the call depth in them.
  FIZZ_DEPTH_BITS = 12,
  FIZZ_STACK_BYTES = 8 << 20,
  // A loop with more bytes of state is not stepped through, as each step copies them many times.
  FIZZ_MAX_LOOP_STATE = 4096,
};

// Ends the name of a function's optimised body, in a program that has two of each.
#define FIZZ_FAST_SUFFIX ".fast"

enum fizz_role {
  FIZZ_CONDITION,  // a Boolean instruction
  FIZZ_FAULT,      // true means a zero divisor or an index past its bound
  FIZZ_BRANCH,     // a branch on a value that is not itself a Boolean instruction
  FIZZ_ERROR,      // a call of reach_error
  FIZZ_LOOP,       // a loop without any other site, counted so that the step limit ends it
  FIZZ_HAZARD,  // true means a size or an offset that is far out, or arithmetic for one that wraps
};

enum fizz_predicate {
  FIZZ_EQUAL,
  FIZZ_NOT_EQUAL,
  FIZZ_LESS,
  FIZZ_LESS_OR_EQUAL,
  FIZZ_GREATER,
  FIZZ_GREATER_OR_EQUAL,
};

enum fizz_operands {
  FIZZ_NO_OPERANDS,
  FIZZ_SIGNED,
  FIZZ_UNSIGNED,
  FIZZ_SINGLE,
  FIZZ_DOUBLE,
  FIZZ_WIDE_SIGNED,
  FIZZ_WIDE_UNSIGNED,
  FIZZ_EXTENDED,
  FIZZ_BUFFERS,
};

enum fizz_site_flags {
  FIZZ_SITE_XOR = 1,
  FIZZ_SITE_BRANCHES = 2,  // its outcomes are those of a conditional branch
  FIZZ_SITE_POINTERS = 4,
  FIZZ_SITE_STRINGS = 8,  // its buffers end at a NUL
  FIZZ_SITE_SPINS = 16,   // its loop is empty, so the run can only end at a limit
  FIZZ_SITE_CASE = 32,    // it tests one label of a switch
  // Its switch jumps at once to the case that it takes. The code counts only that case's true
  // outcome, or for the default the last case's false outcome. The runtime adds the failed tests.
  FIZZ_SITE_DISPATCHED = 64,
  FIZZ_SITE_FIRST_CASE = 128,  // of such a switch, whose other cases are the sites that follow
};

struct fizz_site {
  uint8_t role, predicate, operands, flags;
};

// Functions are listed in the order of their sites and slots.
struct fizz_function {
  uint32_t sites, copies;
};

// A variable's state is where its value lies among `cuts`, which ascend.
struct fizz_variable {
  const void *address;
  const int32_t *cuts;
  uint32_t size, cut_count;
};

// What a module does that the runtime or the server must know of.
enum fizz_module_flags {
  FIZZ_USES_RAND = 1,
  FIZZ_USES_FENV = 2,
  FIZZ_USES_ARGUMENTS = 4,
  FIZZ_USES_ENVIRONMENT = 8,
  FIZZ_USES_SCANF = 16,  // whose %m hands out blocks of the C library's heap
  FIZZ_USES_CLOCK = 32,  // or another source of values that differ between runs
  FIZZ_USES_ERROR = 64,  // it names reach_error
  FIZZ_HAS_ENTRY = 128,  // it instruments main or the harness
};

// What a module has that may keep a program from being reset. Its table tells the server.
enum fizz_module_feature {
  FIZZ_CONSTRUCTOR = 1,
  FIZZ_DESTRUCTOR = 2,
  FIZZ_THREAD_LOCAL = 4,
  FIZZ_SANITIZER = 8,
  FIZZ_SYSTEM_CALL = 16,  // in inline assembly
  FIZZ_SHARED_CODE = 32,  // it may be in a shared library, whose data no reset covers
  FIZZ_STATIC_LINK = 64,  // only the server can tell this one
};

// What a call does, if a search may want to put a function of the runtime in its place.
enum fizz_call {
  FIZZ_CALL_UNKNOWN,         // it goes through a pointer, and has the type of an allocator
  FIZZ_CALL_ALLOCATOR,       // it fails by returning null
  FIZZ_CALL_POSIX_MEMALIGN,  // by returning ENOMEM
  FIZZ_CALL_ASPRINTF,        // by returning -1
  FIZZ_CALL_SLEEP,
  FIZZ_CALL_USLEEP,
  FIZZ_CALL_NANOSLEEP,
  FIZZ_CALL_CLOCK_NANOSLEEP,
  FIZZ_CALL_POLL,
  FIZZ_CALL_SELECT,
};

struct fizz_module {
  uint8_t *counters;  // the module's own until the runtime assigns its slots
  struct fizz_module *next;
  const struct fizz_site *sites;
  const struct fizz_function *functions;
  const struct fizz_variable *variables;
  const char *table;  // JSON for the server: see server/target/program
  uint32_t version, flags, site_count, function_count, variable_count;
};

#ifndef __cplusplus
extern uint32_t __fizz_frame;
// Set while a search runs the program. Only then are locals zeroed, and optimised bodies used.
extern uint8_t __fizz_shortcuts;
// What a task's locals hold in a search until it sets them, and what runs if it calls that pointer.
// All are zero unless the batch has a guess.
extern uintptr_t __fizz_unset_pointer, __fizz_unset_callee;
extern int8_t __fizz_unset_number;
// How code that may be in a shared library reaches the executable's frame: see rt/shim.
extern uint32_t *__fizz_frame_address __attribute__((visibility("hidden")));
void __fizz_register(struct fizz_module *module);
// The hooks, which rt/shim/exports.h lists, take a counter and the function's frame. On x86-64 they
// keep all general registers, so that the code around a rare call can use them all:
//   __fizz_hit32(uint8_t *counter, uint32_t frame, uint32_t left, uint32_t right)
// For each of LLVM's integer predicates there is also a probe that compares, counts and reports:
//   __fizz_probe_slt(uint8_t *pair, uint32_t left, uint32_t right)
// It takes its arguments in registers, and returns the outcome in the low bit.
void __fizz_check_alloca(uintptr_t size);
// While the flag is set, each call of enum fizz_call asks which function to call. `empty` says that
// it asks for no bytes.
extern uint8_t __fizz_has_stand_ins __attribute__((visibility("hidden")));
void *__fizz_stand_in(void *callee, uint32_t call, uint32_t empty);
// For rehearsals; plugin/loops.cpp and plugin/assumptions.cpp show their use.
extern uint32_t __fizz_stepped_loop;
void __fizz_exchange_state(uint8_t *state, uint32_t size);
int __fizz_is_lenient(void);
#endif

#endif
