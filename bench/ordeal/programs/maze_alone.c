// The maze on standard input, to judge findings without fizz.
#include <stdio.h>

#include "maze.h"

int main(void) {
  uint8_t input[MAZE_BYTES] = {0};
  fread(input, 1, sizeof input, stdin);
  maze(input);
}
