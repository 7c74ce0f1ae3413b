// The maze as a libFuzzer harness.
#include "maze.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t input[MAZE_BYTES] = {0};
  memcpy(input, data, size < sizeof input ? size : sizeof input);
  maze(input);
  return 0;
}
