// Solution: x = 4, which sensitivity finds with one flip. From section 5.4 of the report: the
// importance of a bit is not its position.

#include <stdbool.h>

extern void reach_error(void);
extern char __VERIFIER_nondet_char(void);

int main(void) {
  char x = __VERIFIER_nondet_char() & 15;
  x = ((x & 1) << 3) | (x & 6) | (x & 8) >> 3;
  bool bi = x == 4;
  if (bi) reach_error();
  return 0;
}
