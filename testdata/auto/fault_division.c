// Solution: x = 7654321, which makes the divisor 0. No branch tests for that.

#include <signal.h>
#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

static void on_fault(int number) {
  (void)number;
  reach_error();
}

int main(void) {
  signal(SIGFPE, on_fault);
  unsigned x = __VERIFIER_nondet_uint();
  volatile unsigned quotient = 1000 / (x * 3 - 22962963);
  (void)quotient;
  return 0;
}
