// The memory that the server and a target share. The layout is the same for 32 and 64 bits.
//
// The server owns the region until it writes a byte to FIZZ_COMMAND_FD, and again once it has read
// a byte from FIZZ_REPLY_FD. rt/protocol_serve.c has the protocol.
#ifndef FIZZ_REGION_H
#define FIZZ_REGION_H

#include "module.h"

// Holds FIZZ_ABI_VERSION. The server looks for it before it starts a file.
#define FIZZ_VERSION_SECTION ".fizz.abi"
// Its value is the scratch folder that the target makes, runs in and removes.
#define FIZZ_ENVIRONMENT "FIZZ_REGION"
// Confines a target that runs on its own, as under a debugger, to the folder that it names.
#define FIZZ_CONFINEMENT "FIZZ_CONFINED_TO"
// The name of each folder between the scratch folder and the working folder.
#define FIZZ_NESTED_NAME ".fizz"

enum { FIZZ_REGION_FD = 3, FIZZ_COMMAND_FD, FIZZ_REPLY_FD };

enum {
  FIZZ_SEAL = 0x5ea1f122,
  // In a reply, beside the signal that the program died of, if any.
  FIZZ_DAMAGED = 0x80,
};

enum {
  FIZZ_MAX_INPUTS = 4096,
  FIZZ_MAX_BYTES = 16 << 20,
  FIZZ_MAX_RECORDS = 2 << 20,
  FIZZ_MAX_BLOB = 4 << 20,
  FIZZ_MAX_BUFFER = 64,
  FIZZ_MAX_SLOTS = 2 << 20,
  FIZZ_MAX_FRAMES = 64,
  FIZZ_MAX_REQUIRED = 16,
  FIZZ_MAX_FAILURES = 4,
  FIZZ_MAX_ALLOCATIONS = 256 << 10,  // that a run lists
  FIZZ_PATH_BYTES = 4096,
  FIZZ_MAX_LIBRARIES = 64,
  FIZZ_MAX_NOTES = 6 << 20,
  FIZZ_MAX_WORDS = 16384,
  FIZZ_LIST_BYTES = 20 << 20,
  FIZZ_STAGED_BYTES = 4 << 20,
  FIZZ_OPTIONS_BYTES = 64 << 10,
  FIZZ_STATE_BYTES = 1 << 20,
  FIZZ_ENDING_BYTES = 64 << 10,
  // The target hands the region back once it has written this much, while it is still in cache.
  FIZZ_OUTPUT_FLUSH = 256 << 10,
  // Room for that, and then the largest possible result.
  FIZZ_OUTPUT_BYTES = 248 << 20,
};

enum fizz_type {
  FIZZ_UNTYPED,
  FIZZ_BOOL,
  FIZZ_UINT8,
  FIZZ_INT8,
  FIZZ_UINT16,
  FIZZ_INT16,
  FIZZ_UINT32,
  FIZZ_INT32,
  FIZZ_UINT64,
  FIZZ_INT64,
  FIZZ_UINT128,
  FIZZ_INT128,
  FIZZ_FLOAT32,
  FIZZ_FLOAT64,
  FIZZ_LETTER,
};

// A string is this many values of FIZZ_LETTER. server/results/suite/string.go says what they spell.
enum { FIZZ_STRING_LETTERS = 32 };

enum fizz_ending {
  FIZZ_NORMAL,
  FIZZ_ABORTED,
  FIZZ_ASSERTED,
  FIZZ_CRASH,
  FIZZ_OUT_OF_MEMORY,
  FIZZ_TIMEOUT,
  FIZZ_VIOLATION,
  FIZZ_SANITIZED,
};

enum fizz_limit {
  FIZZ_NO_LIMIT,
  FIZZ_RECORD_LIMIT,
  FIZZ_BYTE_LIMIT,
  FIZZ_DEPTH_LIMIT,
  FIZZ_STEP_LIMIT,
  FIZZ_PADDING_LIMIT,
};

enum fizz_padding {
  FIZZ_PAD_ZERO,
  FIZZ_PAD_85,
  FIZZ_PAD_SMALL,
  FIZZ_PAD_RANDOM,
  FIZZ_PAD_ECHO,
  FIZZ_PAD_MIXED,
};

// What a task's uninitialised locals are taken to hold; see trace.Guess.
enum fizz_guess { FIZZ_GUESS_ZERO, FIZZ_GUESS_EMPTY, FIZZ_GUESS_LINKED };

enum fizz_mode { FIZZ_TRACE, FIZZ_FOCUS, FIZZ_SCREEN };

// How a program takes its input. Each value has a file in the runtime; see rt/input.c.
enum fizz_source { FIZZ_NONDET, FIZZ_HARNESS, FIZZ_STDIN, FIZZ_FILE, FIZZ_ARGUMENTS };

// How a program is reset between runs. Each value has a file in the runtime; see rt/reset.c.
enum fizz_reset {
  FIZZ_RESET_FORK,          // a new process for each run
  FIZZ_RESET_FORK_ARENA,    // the same, with the heap that FIZZ_RESET_RESTORE has
  FIZZ_RESET_RESTORE,       // one process, whose memory is restored after each run
  FIZZ_RESET_KEEP,          // one process, in which a harness keeps its state
  FIZZ_RESET_KEEP_RESTORE,  // the same, but its variables are restored after a run that ends early
  FIZZ_RESET_SNAPSHOT,      // one process, all of which is restored after each run
};

enum fizz_features {
  FIZZ_HAS_MAIN = 1,
  FIZZ_HAS_HARNESS = 2,
  FIZZ_HAS_MUTATOR = 4,
  FIZZ_HAS_THREADS = 8,  // once started
  FIZZ_HAS_CROSS_OVER = 16,
  FIZZ_HAS_LOOP = 32,          // it names __AFL_LOOP or HF_ITER
  FIZZ_HAS_DRIVER = 64,        // it names LLVMFuzzerRunDriver
  FIZZ_CAN_SNAPSHOT = 128,     // the kernel allows FIZZ_RESET_SNAPSHOT; only under setup.describe
  FIZZ_WARNED_AT_START = 256,  // UBSan has reported before the first run
};

// trace.Result explains each.
enum fizz_result_flags {
  FIZZ_UNREAD = 1,
  FIZZ_REJECTED = 2,
  FIZZ_OVERFLOW = 4,
  FIZZ_EXITED = 8,
  FIZZ_HEAP_DAMAGED = 16,
  FIZZ_AFTER_CUT = 32,
  FIZZ_LEAKS_UNCHECKED = 64,
  FIZZ_WROTE_INPUT = 128,
  FIZZ_SKIPPED_WAIT = 256,
  FIZZ_BEGINS_TIMING = 512,
  FIZZ_TOO_SLOW = 1024,
  FIZZ_LEFT_FILES = 2048,
  FIZZ_PROMISING = 1 << 13,
  FIZZ_AT_LOOP_HEAD = 1 << 14,
  FIZZ_NEW_LOOKUP = 1 << 15,
};

// A fault's slot with this level in `watch` looks up a table. An index not seen before is novel.
enum { FIZZ_WATCH_LOOKUP = 2 };

// Which runs that meet the step limit are novel although they cover nothing new.
enum fizz_cuts { FIZZ_NO_CUTS, FIZZ_FEW_CUTS, FIZZ_MANY_CUTS };

// The first byte of a staged path says what it is.
enum fizz_staged {
  FIZZ_STAGED_FOLDER = 'd',
  FIZZ_STAGED_FILE = 'f',
  FIZZ_STAGED_CONTENTS = '-',  // no path: the rest lies in the named folders, and is copied once
};

// Written by the server before it starts the target.
struct fizz_setup {
  uint32_t source;     // of enum fizz_source
  uint32_t reset;      // of enum fizz_reset
  uint32_t test_comp;  // Test-Comp's rules apply, so abort is an ordinary end

  uint32_t describe;         // write the module tables to `output`, and fill `options`
  uint32_t judge;            // take no shortcut, and tell all that is known of each run
  uint32_t quiet;            // discard standard error once started
  uint32_t late;             // the program's start leaves threads, so each worker goes through it
  uint32_t sites, slots;     // what such a program has
  uint32_t exit_after_cut;   // a run that ends early ends its worker, unless memory is restored
  uint32_t opens;            // the program may open or close files
  uint32_t sets_locale;      // it may load the user's locale
  uint32_t binds_now;        // the server has added LD_BIND_NOW to its environment
  uint32_t wants_exits;      // an exit at a new place is novel
  uint32_t wants_cuts;       // of enum fizz_cuts
  uint32_t wants_libraries;  // end at an instrumented library that is not among `libraries`
  uint32_t sanitizer_start, sanitizer_end;  // its code in the executable
  uint32_t depth;                           // of the working folder in the scratch folder

  uint32_t enters_main;    // a harness's start is its main, up to its loop or its driver
  uint32_t takes_file;     // an argument has @@
  uint32_t only_ascii;     // a harness gets printable characters in place of other bytes
  uint32_t max_block_mib;  // unless 0, a block of this size overruns the memory
  uint32_t symbolizes;     // a sanitizer names the frames of its reports, which is slow
  uint32_t word_count;

  uint32_t confined;            // the program may change nothing but its scratch folder
  uint32_t counts_allocations;  // batches may list them, and make them fail
  uint32_t may_skip_waits;      // the program cannot tell if they are skipped
};

// Written by the target at its start.
struct fizz_hello {
  uint32_t version, region_bytes, pointer_bytes, sites, slots, features, module_flags;
  uint32_t extra_pairs;  // the first of the slots, which hold a harness's own counters
};

// As trace.Failure. A count of 0 stands for none.
struct fizz_failure {
  uint32_t place, count, lasting;
};

// An allocation that has failed, and its number among all those of the run.
struct fizz_failed {
  struct fizz_failure failure;
  uint32_t number;
};

struct fizz_batch {
  uint64_t max_steps, max_memory, seed;
  uint32_t count, first_index;  // first_index numbers inputs[0] for the padding's seed
  uint32_t max_records, max_bytes, max_depth, max_padding, max_milliseconds;
  uint32_t mode, site, padding, all_hits, watch;
  uint16_t states, hazards;
  uint32_t guide_version;  // changes whenever the server has rewritten the guide
  uint32_t custom;
  uint32_t guess, filler;  // guess is of enum fizz_guess
  uint32_t earlier;        // run the inputs in the region's list of that name first
  uint32_t lenient, loop, state_bytes, loop_filler;  // as in trace.Rehearsal
  // As in trace.Batch. Of a longer list, this has the start.
  uint32_t first_wins, required_count, required[FIZZ_MAX_REQUIRED];
  uint32_t skips_waits, timed, lists_allocations, second_filler;
  struct fizz_failure failures[FIZZ_MAX_FAILURES];
};

struct fizz_input {
  uint32_t offset, size;
};

// Updated after each run, so that it tells which input killed the target.
struct fizz_progress {
  uint64_t steps;
  uint32_t done, output_bytes;
};

// In `output`, each result is followed by its records, approaches, values, hits, blob, padding and
// notes, and then by filler up to a multiple of 8 bytes.
//   value: the context of the call, as in __fizz_frame, with the fizz_type in place of the depth
//   hit:   slot << 8 | class
struct fizz_result {
  uint64_t steps, address;
  uint32_t index, bytes_read, new_state_at, error_site;  // error_site is the site + 1, or 0
  uint32_t records, approaches, values, hits, blob, padding, notes;
  uint8_t ending, limit, signal, novel;
  uint32_t flags, status;
};

// Wide operands and buffers lie one after the other in the blob, at offset `left`, `right` long
// each.
struct fizz_record {
  uint64_t left, right;
  uint32_t site, context, bytes_read;
  uint8_t direction, xored, predicate, operands;
};

struct fizz_approach {
  uint64_t distance, left, right;
  uint32_t slot, bytes_read, operands, reserved;
};

// A note tells more of a run that ended badly. It is a fizz_note and `size` bytes, unaligned.
enum fizz_note_kind {
  FIZZ_NOTE_STACK,   // empty; the frames after it are one stack, innermost first
  FIZZ_NOTE_FRAME,   // an address of 8 bytes and its file's path, which for the executable is empty
  FIZZ_NOTE_REPORT,  // what a sanitizer or a failed assert had to say
  FIZZ_NOTE_EARLIER,      // an input that the same process ran before, the oldest first
  FIZZ_NOTE_LOOP,         // a site, of 4 bytes, that a hanging run still passes
  FIZZ_NOTE_WARNING,      // the name of a check of UBSan that has failed; the next stack is its own
  FIZZ_NOTE_FAILED,       // a fizz_failed; the next stack is its own
  FIZZ_NOTE_ALLOCATIONS,  // the place of each, in 4 bytes
};

struct fizz_note {
  uint32_t kind, size;
};

// Inputs that a harness gets before another: for each, a size of 4 bytes and its bytes.
struct fizz_list {
  uint32_t size;
  uint8_t bytes[FIZZ_LIST_BYTES - sizeof(uint32_t)];
};

// What LLVMFuzzerMutate may put into an input.
struct fizz_word {
  uint8_t size, bytes[63];
};

// The seals hold FIZZ_SEAL, unless the program has written over them.
struct fizz_region {
  uint32_t first_seal, first_filler;
  struct fizz_batch batch;
  struct fizz_progress progress;
  struct fizz_setup setup;
  struct fizz_hello hello;
  uint32_t header_seal, reserved[919];

  // Whole pages, which the target can only read.
  struct fizz_input inputs[FIZZ_MAX_INPUTS];
  uint8_t input_bytes[FIZZ_MAX_BYTES];
  char libraries[(FIZZ_MAX_LIBRARIES + 1) * FIZZ_PATH_BYTES];  // paths, up to an empty one
  char staged[FIZZ_STAGED_BYTES];    // likewise: what to copy into the scratch folder
  char folder[FIZZ_PATH_BYTES];      // unless empty, the program runs here and not there
  char input_name[FIZZ_PATH_BYTES];  // of the file in the scratch folder that @@ stands for
  struct fizz_word words[FIZZ_MAX_WORDS];
  struct fizz_list primers;  // these set a harness up, as part of its start
  struct fizz_list earlier;

  uint32_t guide_seal, filler[15];

  // The guide. The target adds to it, so that one batch reports each novelty once.
  uint8_t seen[FIZZ_MAX_SLOTS];
  uint8_t watch[FIZZ_MAX_SLOTS];
  uint64_t closest[FIZZ_MAX_SLOTS];
  // A bit for each hash. They are apart, so that a million states cannot hide a new crash.
  uint8_t states[FIZZ_STATE_BYTES];
  uint8_t endings[FIZZ_ENDING_BYTES];

  char options[FIZZ_OPTIONS_BYTES];  // NAME=TEXT for each sanitizer's function, up to an empty one
  char new_library[FIZZ_PATH_BYTES];

  uint32_t output_seal, output_filler[15];
  uint8_t output[FIZZ_OUTPUT_BYTES];
};

#endif
