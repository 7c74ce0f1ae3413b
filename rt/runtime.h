// What the runtime's files share. The runtime does no floating-point arithmetic, so that it cannot
// disturb the program's rounding mode or exception flags.
#ifndef FIZZ_RUNTIME_H
#define FIZZ_RUNTIME_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/single_threaded.h>
#include <sys/types.h>

#include "server/target/abi/region.h"
#include "system.h"

#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#define INLINE static inline __attribute__((always_inline))
#define WEAK __attribute__((weak))
#define CALLER() ((uintptr_t)__builtin_return_address(0) - 1)

// Lists where each file's code begins and ends, so that stacks can leave the runtime out. As
// distances the list is constant; among the data it would be restored after every run.
#define MARK_CODE(section)                              \
  __asm__(".pushsection " section                       \
          ",\"ax\"; 0: .subsection 1; 1: .popsection\n" \
          ".pushsection fizz_code,\"aR\"; .balign 4; .long 0b - ., 1b - .; .popsection")
MARK_CODE(".text");
MARK_CODE(".text.unlikely");

// Above the descriptors that a program opens, which then have their usual numbers.
#define INPUT_FD 200
enum { COMMAND_FD = INPUT_FD + 1, REPLY_FD, SCRATCH_FD, HOME_FD, REPORT_FD };

// Asks a worker where it hangs.
#define HANG_SIGNAL SIGXCPU

enum { GUARD_BYTES = 2 * FIZZ_STACK_BYTES };

enum { PAGE = 4096, DEPTH_MASK = (1 << FIZZ_DEPTH_BITS) - 1, HEAP_CLASSES = 128, CHUNK = 16 };

enum { ECHO_ORIGINS = 512, ECHO_CHOICES = 8, CUT_PLACES = 256 };

// Sixteen neighbouring slots, some of which the run passed.
struct touched_chunk {
  uint8_t classes[CHUNK];
  uint32_t first_slot;
};

// What one run has done so far. Zeroed before each.
struct run {
  struct fizz_result result;
  const uint8_t *input;
  uint32_t input_size;
  uint32_t random, spread, zero_share;
  uint32_t echoes_known, echoes_end;  // how many values `echoes` has seen, and their bytes
  uint32_t states_noted;
  struct fizz_record *records;
  uint64_t allocated;  // bytes, from the C library
  uint32_t balance;    // under a sanitizer, 0 if the run freed just the blocks that it allocated
  uint64_t fault_place;
  uint32_t context;      // of the call that ended the run on purpose, or 0
  uint8_t fault_signal;  // unless 0, a handler of the program has got this fault and not returned
  bool has_stack, threaded;
  bool ended;  // result.ending is final
};

// Where this run has read some values of one origin.
struct echo {
  uint32_t run, tag, count;
  uint32_t offsets[ECHO_CHOICES];
};

struct heap {
  uint8_t *base;
  size_t capacity, used, open;
  void *free_lists[HEAP_CLASSES];
};

// A loaded file, found by an address in it. The executable's name is empty, and NULL is no file.
struct object {
  uintptr_t address, base, end;
  const char *name;
};

// An unwinding of the stack.
struct walk {
  uint64_t place;
  uint32_t trail, own_frames;  // a hash of the program's innermost frames, and their count
  uintptr_t from;  // unless 0, frames are skipped up to the one that a signal interrupted here
  bool seeking, only_seeks, noting;
  uint32_t frames, steps;
  uint32_t first_note, last_note;  // where the frames begin, and where those worth keeping end
  void *escape[5];
};

// The last inputs that this worker ran to their end, each followed by its size.
struct history {
  uint8_t *bytes;
  uint32_t end, older_end;  // when `bytes` is full, it is filled again from the start
};

// The closest that the run came in one slot, and how close any run had come before.
struct approach {
  struct fizz_approach report;
  uint64_t before;
};

// All that the runtime changes. It lies away from the program's data, so a reset leaves it alone.
struct state {
  // This part is each process's own.
  uint8_t *counters;
  uint32_t slots, sites;
  struct fizz_setup setup;
  struct fizz_region *region;

  // Indexed by slot / 2.
  uint32_t *pair_sites;
  struct fizz_site *pair_kinds;
  struct fizz_variable *variables;
  uint32_t variable_count, module_flags;

  // Scratch for the run's report.
  uint32_t *values;
  struct approach *approaches;
  uint32_t *approached;  // by slot: 1 + its index in `approaches`, or 0
  uint8_t *bytes, *blob, *notes, *idle_counters;
  struct touched_chunk *touched;
  uint32_t touched_count;

  pid_t worker;  // this process, if it is one
  bool restores, muted, sees_access;
  bool forgets;        // the variables were restored, so the history ends with this run
  uint32_t runs_here;  // of a harness
  uintptr_t stack;     // its lowest address
  uint64_t data_bytes, limited_to, unasked_bytes;
  // What runs that were cut short may have leaked, and the cost of the runs before and since.
  uint64_t leaked, first_steps, steps_since_cut;
  char *line, *report;
  size_t line_room;
  void *leave[5];
  struct walk walk;
  struct heap heap;

  // This part is shared, so that the supervisor can finish the report of a dead worker's run.
  _Alignas(PAGE) uint32_t first_seal;
  struct run run;
  struct fizz_batch batch, heated_for;
  struct fizz_progress progress;
  struct history history;
  uint32_t cuts[CUT_PLACES];  // counted by a hash of their site
  uint32_t novel_contexts, library_crashes, damaged_heaps, unchecked_runs, runs_per_check;
  volatile uint32_t runs;
  volatile bool running, batch_open, finished;
  volatile bool spoiled;  // the worker must not start another run
  volatile bool busy;     // with the program's start or a leak check, which have no time limit
  bool after_cut;         // an earlier run ended early, and may be to blame for how this one ends
  bool must_repeat;       // so this one is to run again in a new worker
  bool repeating;
  bool locked, cannot_check_leaks;
  uint32_t last_seal;
  struct echo echoes[ECHO_ORIGINS];
};

#pragma GCC visibility push(hidden)

// NULL while the program runs on its own, and before main.
extern struct state *fizz_state;

// keeper.c
extern bool fizz_kept;  // fizz started the program
void fizz_end_descendants(void);

// serve.c
void fizz_before_constructors(struct state *s);

// attach.c
struct state *fizz_map_state(void);
void fizz_load_program(struct state *s, int *argc, char ***argv);
void fizz_prepare_runs(struct state *s);

// memory.c
void *fizz_map(uintptr_t hint, size_t size, int sharing);
void fizz_map_at(void *address, size_t size, int flags, int fd);
void fizz_move_descriptor(int from, int to);
uint64_t fizz_read_number(const char *path, int column);
uint64_t fizz_data_bytes(void);
void fizz_limit_memory(struct state *s);
_Noreturn void fizz_fail(const char *what);

// modules.c
void fizz_map_slots(struct state *s);
void fizz_assign_slots(struct state *s);
void fizz_describe(struct state *s);
void fizz_count(struct state *s, bool counting);
bool fizz_is_instrumented(const struct object *object);

// objects.c
struct object fizz_object_at(uintptr_t address);
void fizz_pin_library(const struct fizz_module *module);
void fizz_preload_libraries(const struct state *s);
void fizz_report_library(struct state *s, const struct fizz_module *module);

// counters.c
void fizz_heat(struct state *s);
void fizz_reheat(struct state *s);
void fizz_scan(struct state *s);
bool fizz_covers_news(const struct state *s);

// states.c
void fizz_note_state(struct state *s);

// padding.c
uint64_t fizz_pad(struct state *s, uint32_t tag);

// harness.c
uint32_t fizz_harness_features(void);
void fizz_tune_malloc(void);
void fizz_initialize_harness(int *argc, char ***argv);
void fizz_prime_harness(const struct state *s);
int fizz_call_harness(const uint8_t *data, size_t size);
void fizz_run_harness(struct state *s);
void fizz_run_harness_in_process(struct state *s);

// history.c
void fizz_map_history(struct state *s);
void fizz_remember_input(struct state *s, const uint8_t *input, uint32_t size);
void fizz_forget_inputs(struct state *s);
void fizz_note_history(struct state *s);

// notes.c
uint8_t *fizz_add_note(struct state *s, enum fizz_note_kind kind, uint32_t size);

// input.c
void fizz_open_input(struct state *s);
void fizz_write_input(struct state *s);
bool fizz_input_unread(const struct state *s);

// scratch.c
extern const char *fizz_home;  // the folder that fizz started the program in, or NULL
void fizz_enter_scratch(const struct state *s, const char *path);
void fizz_renew_scratch(const struct state *s, bool spare_input);
void fizz_remove_entry(int folder, const char *name);
void fizz_remove_scratch(const char *path);

// staging.c
void fizz_stage_files(const struct state *s);
void fizz_renew_staged(const struct state *s);
bool fizz_is_staged(const struct state *s, const char *name);

// run.c
struct fizz_input fizz_input_at(const struct state *s, uint32_t index);
void fizz_begin_run(struct state *s);
void fizz_finish_run(struct state *s);
void fizz_repeat_run(struct state *s);

// novelty.c
bool fizz_ending_is_news(const struct state *s);
bool fizz_ending_is_novel(struct state *s);

// endings.c
void fizz_set_ending(struct state *s, enum fizz_ending ending, int signal, uint64_t place);
_Noreturn void fizz_end(enum fizz_ending ending, int signal, uintptr_t address);
_Noreturn void fizz_violate(enum fizz_limit limit);
_Noreturn void fizz_exhaust_memory(uintptr_t address);
void fizz_note_return(struct state *s, int status);
void fizz_catch_endings(void);

// signals.c
void fizz_catch_signals(const struct state *s);
uintptr_t fizz_unhandled_fault(struct state *s);
_Noreturn void fizz_die_of(int number);

// hangs.c
void fizz_catch_hangs(void);

// stack.c
bool fizz_in_sanitizer(const struct state *s, uintptr_t address);
bool fizz_begin_stack(struct state *s, struct walk *walk);
bool fizz_add_frame(struct state *s, struct walk *walk, uintptr_t address);
void fizz_end_stack(struct state *s, const struct walk *walk);
uint64_t fizz_locate(struct state *s, uintptr_t address, uintptr_t from);
void fizz_note_stack(struct state *s, uintptr_t address, uintptr_t from);
void fizz_prepare_unwinder(void);
bool fizz_was_interrupted_at(struct state *s, uintptr_t address);

// sanitizers.c
bool fizz_sanitized(void);
bool fizz_sanitizer_has_heap(void);
void fizz_start_sanitizers(void);
void fizz_watch_sanitizers(struct state *s);
void fizz_describe_sanitizers(struct state *s);
void fizz_divert_reports(int fd);
bool fizz_has_report(void);
char *fizz_read_report(struct state *s);
void fizz_take_report(struct state *s);
void fizz_enter_program(int arguments);
void fizz_leave_program(void);
void fizz_mark_initialized(const void *start, size_t size);

// leaks.c
void fizz_check_leaks(void);

// threads.c
bool fizz_lock(struct state *s);
void fizz_unlock(struct state *s);
void fizz_watch_forks(void);

// reset.c
void fizz_snapshot(const struct state *s);
void fizz_restore(struct state *s);
bool fizz_first_write(uintptr_t address);

// arguments.c
void fizz_note_arguments(const struct state *s, char **argv);
void fizz_restore_arguments(void);

// streams.c
void fizz_note_streams(void);
bool fizz_restore_streams(const struct state *s);

// heap.c
extern bool fizz_allocated_early;  // the program holds blocks from before its first run
void fizz_reserve_heap(struct state *s);
void fizz_drop_heap(struct state *s);

// supervise.c
void fizz_prepare_supervisor(void);
pid_t fizz_fork(void);
void fizz_supervise(struct state *s, pid_t child);

#pragma GCC visibility pop

INLINE uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

INLINE uint32_t run_seed(const struct state *s) {
  return mix(s->batch.seed ^ s->batch.seed >> 32) + mix(s->batch.first_index + s->run.result.index);
}

INLINE bool reads_file(const struct state *s) { return s->setup.source >= FIZZ_STDIN; }

INLINE bool single_threaded(void) { return __libc_single_threaded; }

INLINE bool is_fault(enum fizz_ending ending) {
  return ending == FIZZ_ABORTED || ending == FIZZ_ASSERTED || ending == FIZZ_CRASH ||
         ending == FIZZ_SANITIZED;
}

// Whether the run ended in a way that is a finding by itself, apart from reach_error.
INLINE bool shows_bug(const struct state *s) {
  enum fizz_ending ending = s->run.result.ending;
  if (ending != FIZZ_ABORTED && ending != FIZZ_ASSERTED) return is_fault(ending);
  return !s->run.result.error_site && (ending == FIZZ_ASSERTED || !s->setup.aborts_end);
}

// A program that writes over shared memory seldom spares the seals.
INLINE bool state_is_sealed(const struct state *s) {
  return s->first_seal == FIZZ_SEAL && s->last_seal == FIZZ_SEAL;
}

INLINE bool is_intact(const struct state *s) {
  const struct fizz_region *r = s->region;
  return state_is_sealed(s) && r->first_seal == FIZZ_SEAL && r->header_seal == FIZZ_SEAL &&
         r->guide_seal == FIZZ_SEAL && r->output_seal == FIZZ_SEAL;
}

// Sets the hash's bit in a table of that many bytes, and says whether it was clear.
INLINE bool first_sight(uint8_t *table, uint32_t size, uint32_t hash) {
  uint8_t *byte = &table[(hash >> 3) % size], bit = 1 << (hash & 7);
  if (*byte & bit) return false;
  *byte |= bit;
  return true;
}

#endif
