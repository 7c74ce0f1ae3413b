// Solution: a = 1000003, b = -77777, c = 424242.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

int main(void) {
  int a = __VERIFIER_nondet_int();
  int b = __VERIFIER_nondet_int();
  int c = __VERIFIER_nondet_int();
  int first = a == 1000003;
  int second = b * 3u == -233331u;
  int third = c - 42u == 424200;
  if (first & second & third) reach_error();
  return 0;
}
