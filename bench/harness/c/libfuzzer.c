// Runs a task in libFuzzer's process. Globals and heap are reset before each input, and every end
// of a run, a crash and a time-out too, is a long jump back. So libFuzzer sees only returns, and
// keeps an input that reaches the error as it keeps any that covers something new.
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "heap.h"
#include "peer.h"
#include "survive.h"

enum { ENDED = 1, TIMED_OUT, TICK_MILLISECONDS = 5 };

// The build moves the task's globals to these sections; a task may have none.
extern char __start_task_data[] WEAK, __stop_task_data[] WEAK;
extern char __start_task_bss[] WEAK, __stop_task_bss[] WEAK;
extern char __start___sancov_cntrs[], __stop___sancov_cntrs[];

static char *initial_data;
static jmp_buf back;
static volatile sig_atomic_t running, ticks;

static _Noreturn void end_run(void) { _longjmp(back, ENDED); }

static void on_crash(int signal) {
  if (running) end_run();
  _exit(128 + signal);  // the task has damaged libFuzzer; the benchmark starts it again
}

static void on_tick(int signal) {
  (void)signal;
  if (running && ++ticks > PEER_MILLISECONDS / TICK_MILLISECONDS) _longjmp(back, TIMED_OUT);
}

static void start_ticking(void) {
  handle(SIGALRM, on_tick);
  struct timeval tick = {.tv_usec = TICK_MILLISECONDS * 1000};
  setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  open_counter();
  size_t size = __stop_task_data - __start_task_data;
  initial_data = memcpy(malloc(size + 1), __start_task_data, size);
  create_heap();
  catch_crashes(on_crash);
  start_ticking();
  return 0;
}

static void reset(void) {
  memcpy(__start_task_data, initial_data, __stop_task_data - __start_task_data);
  wipe(__start_task_bss, __stop_task_bss - __start_task_bss);
  reset_heap();
  if (fegetround() != FE_TONEAREST) fesetround(FE_TONEAREST);
  optind = 1;
}

// The hit counts of an interrupted run are noise, which would fill the corpus with hangs.
static void forget_hit_counts(void) {
  for (char *count = __start___sancov_cntrs; count < __stop___sancov_cntrs; count++)
    *count = *count != 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  reset();
  ++*executions;
  ticks = 0;
  switch (_setjmp(back)) {
    case 0:
      running = 1;
      run_task(data, size);
      break;
    case TIMED_OUT:
      running = 0;
      forget_hit_counts();
  }
  running = 0;
  return 0;
}
