// The runtime's data: the state of the process, and of the run in progress.
#ifndef FIZZ_STATE_H
#define FIZZ_STATE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "kinds.h"
#include "server/target/abi/region.h"

// Above the descriptors that a program opens, which then have their usual numbers.
#define INPUT_FD 200
enum { COMMAND_FD = INPUT_FD + 1, REPLY_FD, SCRATCH_FD, HOME_FD, REPORT_FD, PAGEMAP_FD, TWIN_FD };
enum { FIRST_FREE_FD = TWIN_FD + 1 };

// Opens a folder, but not a link to one.
#define FOLDER_FLAGS (O_RDONLY | O_DIRECTORY | O_NOFOLLOW)

// Asks a worker where it hangs.
#define HANG_SIGNAL SIGXCPU

enum { GUARD_BYTES = 2 * FIZZ_STACK_BYTES };

enum { PAGE = 4096, DEPTH_MASK = (1 << FIZZ_DEPTH_BITS) - 1, HEAP_CLASSES = 128 };

enum { ECHO_ORIGINS = 512, ECHO_CHOICES = 8, CUT_PLACES = 256 };

// The counters are handled in lines of this many. counters_lines.c explains their states.
enum { LINE = 64, MOST_LINES = FIZZ_MAX_SLOTS / LINE };
enum line_state { LINE_ASLEEP, LINE_IDLE, LINE_USED };

// What a run has allocated, under setup.counts_allocations.
struct allocations {
  uint32_t count;
  uint32_t matches[FIZZ_MAX_FAILURES];  // for each of the batch's failures, those at its place
  bool all_fail;                        // a lasting failure has begun
  bool threw;                           // one has failed by throwing std::bad_alloc
};

// What one run has done so far. It is cleared before each run.
struct run {
  struct fizz_result result;
  const uint8_t *input;
  uint32_t input_size;
  uint32_t random, spread, zero_share;
  uint32_t echoes_known, echoes_end;  // how many values `echoes` has seen, and their bytes
  uint32_t states_noted;
  const uint8_t *saved_state;  // what a rehearsal has yet to give to its loop, or NULL
  struct fizz_record *records;
  uint64_t allocated;    // bytes, from the C library
  uint32_t balance;      // under a sanitizer, 0 if the run freed just the blocks that it allocated
  uint32_t allocations;  // under a sanitizer
  uint64_t fault_place;
  uint32_t context;      // of the call that ended the run on purpose, or 0
  uint8_t fault_signal;  // unless 0, a handler of the program has got this fault and not returned
  bool has_stack, threaded;
  uint32_t warnings;       // how often UBSan has reported
  uint32_t lasting_notes;  // the end of the notes of warnings and failed allocations, which stay
  bool ended;              // result.ending is final
  uint64_t skipped;        // microseconds that it has not had to wait
  struct allocations counted;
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

struct range {
  uintptr_t start, end;
};

// Where the last exception was thrown.
struct throw_site {
  const void *type;
  uint32_t frame_count;
  uintptr_t frames[FIZZ_MAX_FRAMES];
};

// The last inputs that this worker ran to their end, each followed by its size.
struct history {
  uint8_t *bytes;
  uint32_t end, older_end;  // when `bytes` is full, it is filled again from the start
};

// Variables that have led to blocks which a run left behind; see endings_survivors.c.
enum { MOST_ROOTS = 256 };
struct roots {
  uintptr_t addresses[MOST_ROOTS];
  uint32_t count, failures;
};

// The closest that the run came in one slot, and how close any run had come before.
struct approach {
  struct fizz_approach report;
  uint64_t before;
};

// When a program that runs from a snapshot gets a plain fork instead.
struct forks {
  uint32_t due;         // so many of the next inputs get one
  uint32_t extra;       // grows while snapshots do not last
  uint32_t runs_since;  // from a snapshot, since one last ended early
  bool has_snapshot;    // the worker has one
  bool wanted;          // its run must be repeated in a fork
  bool for_program;     // and not for the sake of a check for leaks
};

// What the supervisor knows of runs that take far longer than their steps; see protocol_timing.c.
struct timing {
  bool on, announced;
  uint32_t run;          // the last that it has measured
  uint64_t nanoseconds;  // of that run
  uint64_t window_start, wasted;
  // The first run of a worker that is used again pays for page faults and a harness's set-up.
  uint32_t first_run;
  bool knows_start;
  uint64_t start;  // about the least that such a run takes
};

// All that the runtime changes. It lies away from the program's data, so a reset leaves it alone.
struct state {
  // Each process has its own copy of this part.
  uint8_t *counters;
  uint32_t slots, sites;
  struct fizz_setup setup;
  struct input_kind input;
  struct reset_kind reset;
  struct fizz_region *region;

  // Indexed by slot / 2.
  uint32_t *pair_sites;
  struct fizz_site *pair_kinds;
  uint16_t *case_numbers;  // from 1 within a switch, for a site with FIZZ_SITE_DISPATCHED; else 0

  // Indexed by line.
  uint8_t *line_states;  // of enum line_state
  bool *line_has_cases;
  // The lines that are awake, and those among them in which the run has counted.
  uint16_t *awake, *used;
  uint32_t used_count;
  bool has_avx2;

  struct fizz_variable *variables;
  uint32_t variable_count, module_flags;

  // Scratch for the run's report.
  uint32_t *values;
  struct approach *approaches;
  uint32_t *approached;  // by slot: 1 + its index in `approaches`, or 0
  uint8_t *bytes, *blob, *notes, *idle_counters;
  uint32_t *places;  // of its allocations

  pid_t worker;  // this process, if it is one
  int argc;
  char **argv;
  char **given_argv;       // what the process was started with, if argv has the input
  uint32_t extra_pairs;    // of the slots that hold a harness's own counters
  bool has_driver;         // the program names LLVMFuzzerRunDriver
  bool muted;              // the program's counts go to idle_counters
  bool sees_access;        // the input file's time of access shows whether it was read
  bool history_is_stale;   // the variables were restored, so no later run depends on the history
  uint32_t failures_here;  // allocations that this worker has made fail
  uint32_t runs_here;      // by this worker, if it keeps what runs leave behind
  uintptr_t stack;         // its lowest address
  uint64_t data_bytes, limited_to, unasked_bytes;
  // What runs that were cut short may have leaked, and the cost of the runs before and since.
  uint64_t leaked, first_steps, steps_since_cut;
  char *report;
  void *leave[5];  // where a run that ends early jumps to
  struct walk walk;
  struct throw_site thrown;
  struct range other_code;  // addresses among which the runtime has no code
  struct heap heap;
  struct survivors *survivors;
  struct snapshot *snapshot;  // if this worker has one
  bool files_are_fresh;       // no run has changed a file since the scratch folder was renewed
  uint32_t file_size;         // of the input file

  // This part is shared, so that the supervisor can finish the report of a dead worker's run.
  _Alignas(PAGE) uint32_t first_seal;
  struct run run;
  struct fizz_batch batch, heated_for;
  uint32_t awake_count, runs_since_aging;
  bool awake_ascends;
  struct fizz_progress progress;
  struct history history;
  uint32_t cuts[CUT_PLACES];  // counted by a hash of their site
  uint32_t novel_contexts, library_crashes, damaged_heaps, unchecked_runs, runs_per_check;
  volatile uint32_t runs;
  volatile bool running, batch_open, finished;
  volatile bool must_exit;  // the worker must not start another run
  volatile bool
      untimed;       // the program is starting or is checked for leaks, so no time limit applies
  bool after_cut;    // an earlier run of this worker ended early, which may affect this one
  bool must_repeat;  // this run is to be repeated in a new worker
  bool repeating;
  bool retired;  // the worker has ended only because a new one is cheaper
  struct forks forks;
  struct timing timing;
  uint32_t endless_waits;  // runs whose skipped waits have passed the time limit
  struct roots roots;
  bool locked, cannot_check_leaks;
  uint32_t last_seal;
  struct echo echoes[ECHO_ORIGINS];
};

#endif
