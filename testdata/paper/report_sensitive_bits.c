// Solution: c = 7, which sensitivity finds as an extreme value. From section 5.1 of the report:
// only the low three bits are sensitive.

#include <stdbool.h>

extern void reach_error(void);
extern char __VERIFIER_nondet_char(void);

int main(void) {
  char c = __VERIFIER_nondet_char();
  c = c & 7;
  bool bi0 = ((c ^ 7) * (c ^ 1)) != 0;
  if (bi0) return 0;
  bool bi1 = c > 2;
  if (bi1) reach_error();
  return 0;
}
