// Solution: x = 4, which sensitivity finds with one flip. From section 5.4 of the report: for bit
// descent, 3 is a local minimum.

#include <stdbool.h>

extern void reach_error(void);
extern char __VERIFIER_nondet_char(void);

int main(void) {
  char x = __VERIFIER_nondet_char() & 15;
  bool bi = x == 4;
  if (bi) reach_error();
  return 0;
}
