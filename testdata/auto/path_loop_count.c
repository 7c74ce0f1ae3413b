// Solution: 500 times true, false, 321 times true, false.

#include <stdlib.h>

_Bool __VERIFIER_nondet_bool(void);
void reach_error(void) { abort(); }

int main(void) {
  int first = 0, second = 0;
  while (__VERIFIER_nondet_bool()) first++;
  while (__VERIFIER_nondet_bool()) second += 3;
  if (first == 500 && second == 963) reach_error();
  return 0;
}
