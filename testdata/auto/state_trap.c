// Solution: the six workers each take their five steps, the last first; in each cycle one value is
// odd. Any other cycle is invalid, and only a flag remembers that. No branch shows the progress.

#include <stdlib.h>

unsigned char __VERIFIER_nondet_uchar(void);
void reach_error(void) { abort(); }

enum { WORKERS = 6, STEPS = 5 };

int main(void) {
  unsigned char done[WORKERS + 1] = {[WORKERS] = STEPS};
  unsigned char invalid = 0;
  for (;;) {
    unsigned movers = 0;
    for (int i = 0; i < WORKERS; i++) {
      unsigned moves = __VERIFIER_nondet_uchar() & 1;
      invalid |= moves & ((done[i] == STEPS) | (done[i + 1] != STEPS));
      done[i] += moves;
      movers += moves;
    }
    invalid |= movers != 1;
    if ((done[0] == STEPS) & !invalid) reach_error();
  }
}
