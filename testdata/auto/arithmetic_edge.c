// Solution: the one x for which x * 5 + 3677683350 wraps to 4294967295.

#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

int main(void) {
  unsigned long long wrapped = __VERIFIER_nondet_uint() * 5 + 3677683350U;
  if ((wrapped + 1) >> 29 >= 8) reach_error();
  return 0;
}
