// Solution: x = 1234.5, y = -6789.25, z = 0.125, give or take a millionth.

#include <stdlib.h>

double __VERIFIER_nondet_double(void);
void reach_error(void) { abort(); }

int main(void) {
  double x = __VERIFIER_nondet_double() - 1234.5;
  double y = __VERIFIER_nondet_double() + 6789.25;
  double z = __VERIFIER_nondet_double() - 0.125;
  if (x * x + y * y + z * z < 1e-12) reach_error();
  return 0;
}
