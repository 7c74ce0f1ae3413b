// Solution: x = 0x0123456789abcdef.

#include <stdlib.h>

unsigned long long __VERIFIER_nondet_ulonglong(void);
void reach_error(void) { abort(); }

int main(void) {
  unsigned long long x = __VERIFIER_nondet_ulonglong();
  if (x * 0x9e3779b97f4a7c15 + 12345 == 0xc93a7b79aedd8d4) reach_error();
  return 0;
}
