// The part of a driver that fizz's runtime sees. It is always instrumented, as mutated code is not.
#include "driver.h"

static volatile int said;

void unit_say(unsigned long long first, unsigned long long second) { said = first == second; }

int LLVMFuzzerTestOneInput(const unsigned char *script, size_t size) {
  unit_run(script, size);
  return 0;
}
