// A program that keeps its main, and calls LLVMFuzzerRunDriver from there with its harness. All
// that comes before that call is part of its start.
#include "protocol.h"

WEAK void __lsan_disable(void);
WEAK void __lsan_enable(void);

static struct state *waiting;  // for the call

void fizz_enter_driver(struct state *s) {
  waiting = s;
  if (__lsan_disable) __lsan_disable();  // no input is to blame for what the start leaks
  fizz_enter_program(3);
  sys_exit(call_main(s));
}

int LLVMFuzzerRunDriver(int *argc, char ***argv, harness_function *harness) {
  fizz_harness = harness;
  if (!waiting) return fizz_run_alone(argc, argv);
  fizz_leave_program();
  if (__lsan_enable) __lsan_enable();
  waiting->argc = *argc;
  waiting->argv = *argv;
  fizz_after_constructors(waiting);
  sys_exit(2);
}
