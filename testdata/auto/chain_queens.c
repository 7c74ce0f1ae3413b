// Solution: the columns 0 2 5 7 9 4 8 1 3 6: ten queens, none attacking another.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

static void assume(int cond) {
  if (!cond) exit(0);
}

enum { N = 10 };

int main(void) {
  int column[N];
  for (int i = 0; i < N; i++) {
    column[i] = __VERIFIER_nondet_int();
    assume(column[i] >= 0);
    assume(column[i] < N);
  }
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < i; j++) {
      assume(column[i] != column[j]);
      assume(column[i] - column[j] != i - j);
      assume(column[j] - column[i] != i - j);
    }
  }
  reach_error();
  return 0;
}
