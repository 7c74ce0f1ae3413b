// Keeps a run's report whole when the program has threads, and its forks out of it.
#include <pthread.h>

#include "base.h"

// ThreadSanitizer sees the runtime's copies, but must not see its lock, which would order the
// program's threads. These turn off its checks of writes too.
WEAK void AnnotateIgnoreReadsBegin(const char *file, int line);
WEAK void AnnotateIgnoreReadsEnd(const char *file, int line);

static _Thread_local __attribute__((tls_model("initial-exec"))) bool holding;

// Fails between runs, and in a signal handler that has interrupted the holder.
bool fizz_lock(struct state *s) {
  if (holding) return false;
  holding = true;
  while (__atomic_test_and_set(&s->locked, __ATOMIC_ACQUIRE)) syscall(SYS_sched_yield);
  if (AnnotateIgnoreReadsBegin) AnnotateIgnoreReadsBegin(NULL, 0);
  s->run.threaded = true;
  if (s->running) return true;
  fizz_unlock(s);
  return false;
}

void fizz_unlock(struct state *s) {
  if (AnnotateIgnoreReadsEnd) AnnotateIgnoreReadsEnd(NULL, 0);
  __atomic_clear(&s->locked, __ATOMIC_RELEASE);
  holding = false;
}

// Ending this process after the run also ends what it has started.
static void after_fork_in_parent(void) {
  if (fizz_state && fizz_state->worker) fizz_state->must_exit = true;
}

// The copy runs as it would without fizz. Functions under way still hold the counters' address.
static void after_fork_in_child(void) {
  struct state *s = fizz_state;
  if (!s || !s->worker) return;
  fizz_state = NULL;
  fizz_divert_reports(STDERR_FILENO);
  fizz_map_at(s->counters, FIZZ_MAX_SLOTS, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
}

void fizz_watch_forks(void) { pthread_atfork(NULL, after_fork_in_parent, after_fork_in_child); }
