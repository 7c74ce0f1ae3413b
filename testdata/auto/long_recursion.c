// Solution: n = 4321, which recurses as deep.

#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

static void assume(int cond) {
  if (!cond) exit(0);
}

static unsigned triangle(unsigned n) { return n == 0 ? 0 : n + triangle(n - 1); }

int main(void) {
  unsigned n = __VERIFIER_nondet_uint();
  assume(n < 10000);
  if (triangle(n) == 9337681) reach_error();
  return 0;
}
