// Solution: value i is 1000 * i + 7, for i from 0 to 299.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

static void assume(int cond) {
  if (!cond) exit(0);
}

int main(void) {
  for (int i = 0; i < 300; i++) {
    int x = __VERIFIER_nondet_int();
    assume(x >= 1000 * i + 7);
    assume(x <= 1000 * i + 9);
  }
  reach_error();
  return 0;
}
