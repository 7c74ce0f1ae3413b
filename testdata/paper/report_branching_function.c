// Solution: x = 255, which sensitivity finds as an extreme value. From section 4.1 of the report:
// one input in 256 makes the branching function positive.

#include <stdbool.h>

extern void reach_error(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  unsigned char x = __VERIFIER_nondet_uchar();
  bool bi = x > 254;
  if (bi) reach_error();
  return 0;
}
