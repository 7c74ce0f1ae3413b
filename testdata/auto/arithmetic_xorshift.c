// Solution: x = 0xc0ffee42.

#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

int main(void) {
  unsigned x = __VERIFIER_nondet_uint();
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  if (x == 0x9bc1abf9) reach_error();
  return 0;
}
