// Solution: the keys 3 1 4 1 5 2 6 5 3 5 0 7 2 3 4 6. One comparison serves every state.

#include <stdlib.h>

unsigned char __VERIFIER_nondet_uchar(void);
void reach_error(void) { abort(); }

static void assume(int cond) {
  if (!cond) exit(0);
}

static const unsigned char code[16] = {3, 1, 4, 1, 5, 2, 6, 5, 3, 5, 0, 7, 2, 3, 4, 6};
static int state;

int main(void) {
  for (;;) {
    unsigned char key = __VERIFIER_nondet_uchar();
    assume(key < 8);
    state = key == code[state] ? state + 1 : 0;
    if (state == 16) reach_error();
  }
}
