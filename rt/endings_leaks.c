// Has LeakSanitizer look for leaks when the program is done with an input.
#include <stdlib.h>
#include <string.h>

#include "endings.h"

WEAK int __lsan_do_recoverable_leak_check(void);
WEAK void __asan_init(void);

enum {
  // A check takes as long as a thousand runs.
  MOST_RUNS_PER_CHECK = 1 << 14,
  MOST_LEAKS = 256,
  DEAD_STACK_BYTES = 16 << 10,
};

// ASan does not hand out a freed block again at once, so there the balance can be trusted. A run
// that is in balance leaks only by dropping a block from before it.
static bool holds_blocks(const struct state *s) { return s->run.balance || !__asan_init; }

// A leak seldom comes without new coverage, so a search checks its other runs ever more rarely.
static bool check_is_due(struct state *s) {
  bool runs_once = !s->setup.quiet && !s->reset.reuses_worker;
  if (runs_once || (s->repeating && !s->forks.for_program) || s->batch.earlier) return true;
  // A check would cost the worker its snapshot, and the judge checks each input that is kept.
  bool is_suspect =
      s->setup.judge ? holds_blocks(s) : s->run.balance && !s->snapshot && fizz_covers_news(s);
  if (is_suspect && !fizz_survivors_are_reachable(s)) return true;
  if (s->unchecked_runs++ < s->runs_per_check) return false;
  s->unchecked_runs = 0;
  if (s->runs_per_check < MOST_RUNS_PER_CHECK) s->runs_per_check += s->runs_per_check / 2 + 1;
  return true;
}

// Notes the stack at which each leak was allocated, and returns a place for them all together.
// Frames are lines like "    #1 0x5a3 ...".
static uint64_t note_leaks(struct state *s, char *line) {
  uint64_t places = 0;
  s->run.result.notes = s->run.lasting_notes;
  s->run.has_stack = true;
  for (int leaks = 0; line && leaks < MOST_LEAKS && (line = strstr(line, "    #0 ")); leaks++) {
    struct walk walk = {0};
    if (!fizz_begin_stack(s, &walk)) break;
    while (line && !strncmp(line, "    #", 5)) {
      strtoul(line + 5, &line, 10);
      fizz_add_frame(s, &walk, strtoul(line, &line, 16));
      if ((line = strchr(line, '\n'))) line++;
    }
    fizz_end_stack(s, &walk);
    places += walk.trail;
  }
  return places;
}

// LeakSanitizer reads its suppressions at its first check, by a path that may be relative.
static bool has_leaks(struct state *s) {
  int working_folder = sys_open(".", O_PATH);
  sys_fchdir(HOME_FD);
  s->untimed = true;
  bool leaked = __lsan_do_recoverable_leak_check();
  s->untimed = false;
  sys_fchdir(working_folder);
  sys_close(working_folder);
  return leaked;
}

static __attribute__((noinline)) void check_leaks(struct state *s) {
  long start = sys_lseek(REPORT_FD, 0, SEEK_CUR);
  if (!has_leaks(s)) {
    // The list of the suppressions that were used would pile up.
    sys_ftruncate(REPORT_FD, start);
    sys_lseek(REPORT_FD, start, SEEK_SET);
    return;
  }
  s->must_repeat = s->after_cut;  // a run that is cut short leaks all that it holds
  s->must_exit = true;
  fizz_set_ending(s, FIZZ_SANITIZED, 0,
                  note_leaks(s, strstr(fizz_read_report(s), "LeakSanitizer")));
  fizz_end(FIZZ_SANITIZED, 0, 0);
}

// The check's own frames would lie over the program's, and keep its dead pointers alive.
static __attribute__((noinline)) void wipe_dead_frames(void) {
  uintptr_t dead[DEAD_STACK_BYTES / sizeof(uintptr_t)];
  explicit_bzero(dead, sizeof dead);
}

void fizz_check_leaks(void) {
  struct state *s = fizz_state;
  if (!s || !__lsan_do_recoverable_leak_check || s->cannot_check_leaks) return;
  if (s->run.balance) fizz_update_survivors(s);
  if (!check_is_due(s)) return;
  wipe_dead_frames();
  check_leaks(s);
}
