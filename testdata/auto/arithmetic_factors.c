// Solution: x = 37, y = 4001, or the other way round.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

int main(void) {
  int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
  if (x >= 2 && x <= 5000 && y >= 2 && y <= 5000 && x * y == 148037) reach_error();
  return 0;
}
