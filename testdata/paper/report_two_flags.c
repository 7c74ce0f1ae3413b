// Solution: x = y = 1, which sensitivity finds from an input where one of them is 1. From section 2
// of the report: covering both comparisons does not cover all four returns.

#include <stdbool.h>

extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);

int main(void) {
  int x = __VERIFIER_nondet_int();
  int y = __VERIFIER_nondet_int();
  bool b1 = x == 1;
  bool b2 = y == 1;
  if (b1) {
    if (b2) {
      reach_error();
      return 1;
    }
    return 2;
  }
  if (b2) return 3;
  return 4;
}
