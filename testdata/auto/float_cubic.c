// Solution: x = 1234.5.

#include <stdlib.h>

double __VERIFIER_nondet_double(void);
void reach_error(void) { abort(); }

int main(void) {
  double x = __VERIFIER_nondet_double();
  double y = x * x * x + 3 * x;
  if (y == 1881369667.125) reach_error();
  return 0;
}
