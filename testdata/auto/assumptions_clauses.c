// Solution: value i is hidden(i). Each of 700 assumptions rules out one case of three values.

#include <stdlib.h>

int __VERIFIER_nondet_int(void);
void reach_error(void) { abort(); }

static void assume(int cond) {
  if (!cond) abort();
}

enum { VALUES = 160, CLAUSES = 700 };

static unsigned scramble(unsigned n) {
  n = (n ^ n >> 7) * 0x9e3779b1U;
  return (n ^ n >> 15) * 0x85ebca6bU >> 8;
}

static unsigned hidden(unsigned i) { return scramble(i + 5000) & 1; }

int main(void) {
  int value[VALUES];
  for (int i = 0; i < VALUES; i++) {
    value[i] = __VERIFIER_nondet_int();
    assume(value[i] >= 0);
    assume(value[i] <= 1);
  }
  const int *values = value;
  for (unsigned i = 0; i < CLAUSES; i++) {
    unsigned a = scramble(4 * i) % VALUES, b = scramble(4 * i + 1) % VALUES;
    unsigned c = scramble(4 * i + 2) % VALUES, flips = 1 + scramble(4 * i + 3) % 7;
    int first = (int)(hidden(a) ^ (flips & 1)), second = (int)(hidden(b) ^ (flips >> 1 & 1));
    int third = (int)(hidden(c) ^ flips >> 2);
    assume(((values[a] == first) & (values[b] == second) & (values[c] == third)) ^ 1);
  }
  reach_error();
  return 0;
}
