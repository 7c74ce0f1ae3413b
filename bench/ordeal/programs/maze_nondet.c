// The maze as a Test-Comp task.
#include "maze.h"

unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  uint8_t input[MAZE_BYTES];
  for (int i = 0; i < MAZE_BYTES; i++) input[i] = __VERIFIER_nondet_uchar();
  maze(input);
}
