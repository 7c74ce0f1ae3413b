// Solution: a = NaN, b = infinity, c = 1000.125.

#include <stdlib.h>

double __VERIFIER_nondet_double(void);
float __VERIFIER_nondet_float(void);
void reach_error(void) { abort(); }

int main(void) {
  float a = __VERIFIER_nondet_float();
  double b = __VERIFIER_nondet_double();
  float c = __VERIFIER_nondet_float();
  if (a != a && b > 1 && b / 2 == b && c * 8 - 1 == 8000) reach_error();
  return 0;
}
