// The lowest layer of the runtime: its state, memory, processes and files.
//
// The layers are, from the bottom: base, counters, endings, hooks, input, reset and protocol. A
// file's name begins with its layer, and it includes that layer's header, which includes those
// below. A layer reaches a higher one only through the two interfaces in kinds.h.
//
// Two rules hold in every file. There is no floating-point arithmetic, which could disturb the
// program's rounding mode or exception flags. And variables belong in struct state, since every
// writable static variable is copied after every run together with the program's.
#ifndef FIZZ_BASE_H
#define FIZZ_BASE_H

#include <linux/filter.h>
#include <sys/single_threaded.h>

#include "state.h"
#include "system.h"

#define LIKELY(x) __builtin_expect(!!(x), 1)
#define UNLIKELY(x) __builtin_expect(!!(x), 0)
#define INLINE static inline __attribute__((always_inline))
#define COUNT(array) (sizeof(array) / sizeof *(array))
#define WEAK __attribute__((weak))
#define CALLER() ((uintptr_t)__builtin_return_address(0) - 1)

// Lists where each file's code begins and ends, so that stacks can leave the runtime out. The list
// holds distances, not addresses, so that it is constant and need not be restored after every run.
#define MARK_CODE(section)                              \
  __asm__(".pushsection " section                       \
          ",\"ax\"; 0: .subsection 1; 1: .popsection\n" \
          ".pushsection fizz_code,\"aR\"; .balign 4; .long 0b - ., 1b - .; .popsection")
MARK_CODE(".text");
MARK_CODE(".text.unlikely");

#pragma GCC visibility push(hidden)

// base_state.c
extern struct state *fizz_state;  // NULL while the program runs on its own, and before main
extern bool fizz_attached;        // fizz started the program

// base_memory.c
void *fizz_map(uintptr_t hint, size_t size, int sharing);
bool fizz_is_own_memory(uintptr_t address);
void fizz_map_at(void *address, size_t size, int flags, int fd);
void fizz_move_descriptor(int from, int to);
uint64_t fizz_read_number(const char *path, int column);
uint64_t fizz_data_bytes(void);
void fizz_limit_memory(struct state *s);
_Noreturn void fizz_fail(const char *what);

// base_read.c
_Noreturn void fizz_cannot_read(const char *name);
uint8_t *fizz_read_all(int fd, const char *name, size_t *size);

// base_process.c
sigset_t fizz_child_signal(void);
pid_t fizz_fork(void);
void fizz_end_descendants(void);
_Noreturn void fizz_die_of(int number);

// base_threads.c
bool fizz_lock(struct state *s);
void fizz_unlock(struct state *s);
void fizz_watch_forks(void);

// base_objects.c
struct object fizz_object_at(uintptr_t address);
void fizz_pin_library(const struct fizz_module *module);
void fizz_preload_libraries(const struct state *s);
void fizz_report_library(struct state *s, const struct fizz_module *module);

// base_notes.c
uint8_t *fizz_add_note(struct state *s, enum fizz_note_kind kind, uint32_t size);

// base_sanitizers.c
bool fizz_sanitizer_has_heap(void);
void fizz_start_sanitizers(void);
void fizz_describe_sanitizers(struct state *s);
void fizz_enter_program(int arguments);
void fizz_leave_program(void);
void fizz_mark_initialized(const void *start, size_t size);

// base_reports.c
void fizz_divert_reports(int fd);
bool fizz_has_report(void);
char *fizz_read_report(struct state *s);
void fizz_take_report(struct state *s);

// base_scratch.c
extern const char *fizz_home;  // the folder that fizz started the program in, or NULL
void fizz_enter_scratch(const struct state *s, const char *path);
void fizz_renew_scratch(const struct state *s);
bool fizz_scratch_has_files(const struct state *s);

// base_confinement.c
// The versions of Landlock that brought these.
enum { LANDLOCK_WITH_REFER = 2, LANDLOCK_WITH_TRUNCATE = 3, LANDLOCK_WITH_SIGNALS = 6 };
void fizz_confine(const char *folder);

// base_confinement_calls.c
bool fizz_forbid_calls(long landlock_version);
bool fizz_changes_attributes(long call);

// base_filters.c
enum { MOST_INSTRUCTIONS = 512 };
struct filter {
  struct sock_filter code[MOST_INSTRUCTIONS];
  uint16_t size;
};
void fizz_emit(struct filter *filter, uint16_t operation, uint32_t operand);
void fizz_load_field(struct filter *filter, size_t offset);
void fizz_skip_unless(struct filter *filter, uint16_t test, uint32_t value, uint8_t skipped);
void fizz_pass_runtime(struct filter *filter);
void fizz_refuse_other_architectures(struct filter *filter);
bool fizz_install_filter(struct filter *filter);

// base_staging.c
void fizz_stage_files(const struct state *s);
void fizz_renew_staged(const struct state *s);
bool fizz_is_staged(const struct state *s, const char *name);

// base_remove.c
typedef bool name_filter(const struct state *s, const char *name);
void fizz_empty_folder(int folder, name_filter *spares, const struct state *s);
void fizz_remove_entry(int folder, const char *name);
void fizz_remove_folder(const char *path);

// base_variables.c
void fizz_save_variables(bool may_protect);
void fizz_save_thread_locals(void);
void fizz_restore_variables(struct state *s);
bool fizz_first_write(uintptr_t address);

// base_arguments.c
void fizz_save_arguments(const struct state *s);
void fizz_save_environment(const struct state *s);
void fizz_restore_arguments(void);

#pragma GCC visibility pop

INLINE uint32_t mix(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352dU;
  x = (x ^ x >> 15) * 0x846ca68bU;
  return x ^ x >> 16;
}

INLINE bool is_power_of_two(uint32_t count) { return !(count & (count - 1)); }

INLINE uint32_t run_seed(const struct state *s) {
  return mix(s->batch.seed ^ s->batch.seed >> 32) + mix(s->batch.first_index + s->run.result.index);
}

INLINE bool single_threaded(void) { return __libc_single_threaded; }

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
