// Runs a task under AFL++'s fork server, with inputs in shared memory.
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "peer.h"

// What __AFL_FUZZ_INIT declares; spelled out so that this file needs no instrumentation.
int __afl_sharedmem_fuzzing = 1;
extern unsigned *__afl_fuzz_len;
extern unsigned char *__afl_fuzz_ptr;

static _Noreturn void end_run(void) { _exit(0); }

// AFL++ never mutates an input that it had to kill, but it does mutate one that exits.
static void time_out(int signal) {
  (void)signal;
  _exit(1);
}

int main(void) {
  signal(SIGPROF, time_out);
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_usec = PEER_MILLISECONDS * 1000}, NULL);
  if (__afl_fuzz_ptr) {
    run_task(__afl_fuzz_ptr, *__afl_fuzz_len);
  } else {
    static uint8_t seed[4096];
    ssize_t size = read(STDIN_FILENO, seed, sizeof seed);
    run_task(seed, size < 0 ? 0 : size);
  }
  end_run();
}
