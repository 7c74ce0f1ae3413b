// Solution: 7919 times the values 1 and 0x5eed, then 0.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

int main(void) {
  int rounds = 0;
  while (__VERIFIER_nondet_int()) {
    if (__VERIFIER_nondet_int() != 0x5eed) return 0;
    rounds++;
  }
  if (rounds * 3 == 23757) reach_error();
  return 0;
}
