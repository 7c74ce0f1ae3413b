// Makes time count as steps, for a program that spends it where no step is taken: in a wait, or in
// code that was built without fizz.
//
// The clock is noisy, so this is off until such runs have wasted a good part of a second. Until
// then the supervisor only looks into the runs that its ticks happen to meet. From then on it looks
// at all, charges each for its time, and cuts it short when its limit on steps does not cover that.
#include <stdio.h>
#include <string.h>

#include "protocol.h"

enum {
  MILLISECOND = 1000000,
  // Each look costs the supervisor a few microseconds.
  LOOK_INTERVAL = MILLISECOND / 4,
  // What each run may take beyond its steps: about the price of the worker that a cut costs.
  GRACE = 2 * MILLISECOND / 5,
  // What a step may take, in nanoseconds. The default limits on steps and time have this ratio.
  SLOWEST_STEP = 20,
  USUAL_STEP = 2,
  STEPS_PER_RECORD = 8,
  // Timing begins when slow runs have wasted this much of a window.
  WINDOW = 1000 * MILLISECOND,
  MOST_WASTED = WINDOW / 5,
  // A worker for one run is first looked at after this long, which few runs last.
  FIRST_LOOK = 2 * MILLISECOND,
};

uint64_t fizz_nanoseconds(clockid_t clock) {
  struct timespec now = {0};
  syscall(SYS_clock_gettime, clock, &now);
  return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

// The kernel's name for the clock of a process's CPU time.
static clockid_t cpu_clock_of(pid_t process) { return (clockid_t)(~(uint32_t)process << 3 | 2); }

static bool is_waiting(pid_t process) {
  char text[64];
  (void)snprintf(text, sizeof text, "/proc/%d/stat", process);
  int fd = sys_open(text, O_RDONLY);
  ssize_t size = sys_read(fd, text, sizeof text - 1);
  sys_close(fd);
  text[size > 0 ? size : 0] = 0;
  const char *end_of_name = strrchr(text, ')');
  return end_of_name && !strncmp(end_of_name, ") S", 3);
}

// How many nanoseconds the supervisor may sleep.
long fizz_next_look(const struct state *s, const struct stopwatch *watch, long at_most) {
  if (s->timing.on || watch->follows) return LOOK_INTERVAL;
  return s->batch.timed && !s->reset.reuses_worker ? FIRST_LOOK : at_most;
}

// What follows the program's end, such as a reset or a sanitizer's report, is not its doing.
static bool is_in_program(const struct state *s) {
  return s->running && !s->untimed && !s->run.ended && !(s->run.result.flags & FIZZ_EXITED);
}

// Adds the time since the last look, without that in which the worker had no processor.
static uint64_t measure(struct stopwatch *watch, uint64_t now) {
  uint64_t cpu = fizz_nanoseconds(cpu_clock_of(watch->worker));
  uint64_t more = watch->cpu && cpu > watch->cpu ? cpu - watch->cpu : 0;
  if (is_waiting(watch->worker)) more = now - watch->last_look;
  watch->cpu = cpu;
  watch->spent += more;
  return more;
}

static void note_waste(struct timing *timing, uint64_t now, uint64_t wasted) {
  if (now - timing->window_start > WINDOW) {
    timing->window_start = now;
    timing->wasted = 0;
  }
  timing->wasted += wasted;
  timing->on = timing->wasted > MOST_WASTED;
}

static uint64_t cost_of_records(const struct state *s) {
  return (uint64_t)s->run.result.records * STEPS_PER_RECORD;
}

static bool is_over_limit(const struct state *s, uint32_t run, uint64_t spent) {
  bool is_first = run == s->timing.first_run;
  if (is_first && !s->timing.knows_start) return false;
  uint64_t grace = is_first ? GRACE + 2 * s->timing.start : GRACE;
  grace += cost_of_records(s) * SLOWEST_STEP;
  return spent > grace && (spent - grace) / SLOWEST_STEP > s->batch.max_steps;
}

// Looks at the run in progress after a sleep of that length, and says whether to cut it short.
bool fizz_is_too_slow(struct state *s, struct stopwatch *watch, long slept) {
  uint32_t run = s->runs;
  bool followed = watch->follows, goes_on = followed && watch->run == run;
  watch->follows = s->batch.timed && is_in_program(s) && (s->timing.on || goes_on || !followed);
  if (!watch->follows) return false;
  uint64_t now = fizz_nanoseconds(CLOCK_MONOTONIC);
  if (!goes_on) {
    watch->run = run;
    watch->cpu = watch->spent = 0;
    watch->slept = slept;
    watch->last_look = now;
    return false;
  }
  uint64_t more = measure(watch, now);
  watch->last_look = now;
  s->timing.nanoseconds = watch->spent;
  s->timing.run = run;
  if (!is_over_limit(s, run, watch->spent) || fizz_has_report()) return false;
  if (s->timing.on) return true;
  // The run stands for all those that came and went while the supervisor slept.
  note_waste(&s->timing, now, more + watch->slept);
  watch->slept = 0;
  return false;
}

// A first run that is cut short gives the next one more time, or no worker might ever get past its
// set-up.
static void note_start(struct timing *timing, uint64_t spent, bool was_cut) {
  if (!timing->knows_start || was_cut || spent < timing->start) timing->start = spent;
  timing->knows_start = true;
}

// Called at the end of each run, once timing is on.
void fizz_charge_time(struct state *s) {
  struct fizz_result *result = &s->run.result;
  if (!s->batch.timed) return;
  bool was_cut = result->flags & FIZZ_TOO_SLOW;
  if (!s->timing.announced) result->flags |= FIZZ_BEGINS_TIMING;
  if (!s->timing.announced || was_cut) result->novel = true;
  s->timing.announced = true;
  if (was_cut) s->batch.count = 0;  // the server may not want the rest

  uint64_t spent = s->timing.run == s->runs ? s->timing.nanoseconds : 0;
  if (s->runs == s->timing.first_run) note_start(&s->timing, spent, was_cut);
  if (spent > (result->steps + cost_of_records(s)) * SLOWEST_STEP)
    result->steps = spent / USUAL_STEP;
}
