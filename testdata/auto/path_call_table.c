// Solution: the operations 2, 0, 1, each followed by its argument: 271828, 314159, 161803.

#include <stdlib.h>

unsigned char __VERIFIER_nondet_uchar(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

static int stage;

static void grind(unsigned x) {
  if (stage == 1 && x * 7 == 2199113) stage = 2;
}

static void pour(unsigned x) {
  if (stage == 2 && x + 197 == 162000) reach_error();
}

static void fill(unsigned x) {
  if (stage == 0 && x * 3 == 815484) stage = 1;
}

static void (*const operations[])(unsigned) = {grind, pour, fill};

int main(void) {
  for (int i = 0; i < 3; i++) {
    unsigned operation = __VERIFIER_nondet_uchar() % 3;
    operations[operation](__VERIFIER_nondet_uint());
  }
  return 0;
}
