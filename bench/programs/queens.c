// A long chain of assumptions. The error needs a solution of the ten queens problem.
#include <stdlib.h>

extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

enum { QUEENS = 10 };

static void assume(int condition) {
  if (!condition) abort();
}

int main(void) {
  int column[QUEENS];
  for (int row = 0; row < QUEENS; row++) {
    column[row] = __VERIFIER_nondet_int();
    assume(column[row] >= 0 && column[row] < QUEENS);
  }
  for (int row = 1; row < QUEENS; row++) {
    for (int above = 0; above < row; above++) {
      assume(column[row] != column[above]);
      assume(abs(column[row] - column[above]) != row - above);
    }
  }
  reach_error();
  return 0;
}
