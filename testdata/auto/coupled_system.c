// Solution: x = 1234, y = -567, z = 8910.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

int main(void) {
  long long x = __VERIFIER_nondet_int();
  long long y = __VERIFIER_nondet_int();
  long long z = __VERIFIER_nondet_int();
  if (3 * x + 5 * y + 7 * z == 63237 && 2 * x - 9 * y + 4 * z == 43211 &&
      11 * x + y - 6 * z == -40453)
    reach_error();
  return 0;
}
