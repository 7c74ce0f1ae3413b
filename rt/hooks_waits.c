// A shortcut for a program that has no clock, no thread and no child. Nothing can happen while it
// waits, and it cannot tell for how long it has. So a search's run does not wait, but pays in
// steps.
#include <sys/select.h>

#include "hooks.h"

enum {
  MICROSECONDS = 1000000,
  // A wait costs the search nothing, but the judge sits through it. At this price an input with a
  // wait of milliseconds is about as welcome as one with a long loop.
  STEPS_PER_MICROSECOND = 1,
  // A run that would pass the time limit is a timeout this many times, and then ever more rarely.
  // The others count as cut short, since the server looks into every timeout.
  FIRST_TIMEOUTS = 16,
};

// Far beyond any time limit, and small enough to add up.
#define FOR_EVER ((uint64_t)1 << 48)

static void pass_time(uint64_t microseconds) {
  struct state *s = fizz_state;
  uint64_t limit = s->batch.max_milliseconds * 1000ULL;
  if (microseconds > limit) microseconds = limit;
  s->run.skipped += microseconds;
  s->run.result.steps += microseconds * STEPS_PER_MICROSECOND;
  s->run.result.flags |= FIZZ_SKIPPED_WAIT;
  if (s->run.skipped >= limit) {
    uint32_t count = ++s->endless_waits;
    if (count <= FIRST_TIMEOUTS || is_power_of_two(count)) fizz_end(FIZZ_TIMEOUT, 0, 0);
    fizz_violate(FIZZ_STEP_LIMIT);
  }
  if (s->run.result.steps > s->batch.max_steps) fizz_violate(FIZZ_STEP_LIMIT);
}

static uint64_t length_of(uint64_t seconds, uint64_t microseconds) {
  return seconds < FOR_EVER / MICROSECONDS ? seconds * MICROSECONDS + microseconds : FOR_EVER;
}

static unsigned skip_sleep(unsigned seconds) {
  pass_time(length_of(seconds, 0));
  return 0;
}

static int skip_usleep(useconds_t microseconds) {
  pass_time(microseconds);
  return 0;
}

// The C library gets each call that is not a plain wait, and answers with its error.
static bool is_plain(const struct timespec *time) {
  return time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < 1000L * MICROSECONDS;
}

static int skip_nanosleep(const struct timespec *time, struct timespec *rest) {
  if (!is_plain(time)) return nanosleep(time, rest);
  pass_time(length_of(time->tv_sec, time->tv_nsec / 1000));
  return 0;
}

static int skip_clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                                struct timespec *rest) {
  if (flags || !is_plain(time) || (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME))
    return clock_nanosleep(clock, flags, time, rest);
  return skip_nanosleep(time, rest);
}

// What is not ready at once never will be.
static int skip_poll(struct pollfd *events, nfds_t count, int milliseconds) {
  int ready = poll(events, count, 0);
  if (!ready && milliseconds) pass_time(milliseconds < 0 ? FOR_EVER : milliseconds * 1000ULL);
  return ready;
}

static int skip_select(int count, fd_set *readable, fd_set *writable, fd_set *faulty,
                       struct timeval *time) {
  if (time && (time->tv_sec < 0 || time->tv_usec < 0))
    return select(count, readable, writable, faulty, time);
  int ready = select(count, readable, writable, faulty, &(struct timeval){0});
  if (ready) return ready;
  pass_time(time ? length_of(time->tv_sec, time->tv_usec) : FOR_EVER);
  if (time) *time = (struct timeval){0};
  return 0;
}

void *fizz_stand_in_for_wait(void *callee, enum fizz_call call) {
  struct state *s = fizz_state;
  if (!s || !s->setup.may_skip_waits || !s->batch.skips_waits || !s->running || !single_threaded())
    return callee;
  switch (call) {
    case FIZZ_CALL_SLEEP:
      return skip_sleep;
    case FIZZ_CALL_USLEEP:
      return skip_usleep;
    case FIZZ_CALL_NANOSLEEP:
      return skip_nanosleep;
    case FIZZ_CALL_CLOCK_NANOSLEEP:
      return skip_clock_nanosleep;
    case FIZZ_CALL_POLL:
      return skip_poll;
    case FIZZ_CALL_SELECT:
      return skip_select;
    default:
      return callee;
  }
}
