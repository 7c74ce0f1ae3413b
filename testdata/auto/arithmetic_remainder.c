// Solution: x = 987654321987, y = 7654321.

#include <stdlib.h>

long long __VERIFIER_nondet_longlong(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

int main(void) {
  long long x = __VERIFIER_nondet_longlong();
  unsigned long long y = __VERIFIER_nondet_uint();
  if (x / 1000003 == 987651 && x % 1000003 == 359034 && y * 48271 % 2147483647 == 114541707)
    reach_error();
  return 0;
}
