// Runs an input of the fixed corpus in place of the fuzzer's input, whose hash only picks it. So
// every fuzzer runs the same mix of inputs, and to each the target is still deterministic.
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"

// The finaliser of SplitMix64, in which every bit of the input moves every bit of the result.
static const struct input *pick(uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return &bench_corpus[(bits ^ bits >> 31) % bench_corpus_size];
}

#ifdef PROGRAM
int main(int argc, char **argv) {
  uint64_t bits = 0;
  int file = open(argv[1], O_RDONLY);
  ssize_t size = read(file, &bits, sizeof bits);
  close(file);
  return run(pick(bits + size));
}
#else
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t bits = 0;
  memcpy(&bits, data, size < sizeof bits ? size : sizeof bits);
  return run(pick(bits + size));
}
#endif
