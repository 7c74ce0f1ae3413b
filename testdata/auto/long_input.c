// Solution: 20,000 values, of which number 137 is 1000001 and number 15000 is 333333.

#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

enum { N = 20000 };
static unsigned values[N];

int main(void) {
  for (int i = 0; i < N; i++) values[i] = __VERIFIER_nondet_uint();
  if (values[137] * 5 + 2 == 5000007 && values[15000] * 3 + values[137] == 2000000) reach_error();
  return 0;
}
