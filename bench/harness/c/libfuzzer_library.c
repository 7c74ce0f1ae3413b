// Stands between libFuzzer and a library's harness, and turns a crash into a return. That costs
// far less than a new process, which must run the corpus again.
#include <setjmp.h>

#include "survive.h"

int __real_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static jmp_buf back;
static volatile sig_atomic_t running;

static void on_crash(int signal) {
  if (running) _longjmp(back, 1);
  _exit(128 + signal);  // the library has damaged libFuzzer; the benchmark starts it again
}

__attribute__((constructor)) static void prepare(void) {
  open_counter();
  catch_crashes(on_crash);
}

int __wrap_LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  ++*executions;
  running = 1;
  if (!_setjmp(back)) __real_LLVMFuzzerTestOneInput(data, size);
  running = 0;
  return 0;
}
