// Solution: x = 1763668, y = 4242. The 256 conditions after the error cannot be true.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

#define DECOY hits += (x * y * 2 == 7654321);
#define FOUR(what) what what what what

int main(void) {
  int x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int(), hits = 0;
  if (x * 7 + 2 == 12345678 && y * 11 - x == -1717006) reach_error();
  FOUR(FOUR(FOUR(FOUR(DECOY))))
  return hits;
}
