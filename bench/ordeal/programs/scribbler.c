// Writes over the region that it shares with fizz, in one run of eight. It has no other bug.
// It is a Test-Comp task, or with -DHARNESS a libFuzzer harness.
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "region.h"

static uint64_t next(uint64_t *state) {
  *state = *state * 6364136223846793005 + 1442695040888963407;
  return *state >> 33;
}

static uint8_t *find_region(void) {
  char line[512];
  uintptr_t start = 0;
  FILE *maps = fopen("/proc/self/maps", "r");
  while (maps && fgets(line, sizeof line, maps)) {
    char *dash;
    uintptr_t from = strtoull(line, &dash, 16), to = strtoull(dash + 1, NULL, 16);
    if (strstr(line, "memfd:") && to - from >= sizeof(struct fizz_region)) start = from;
  }
  if (maps) fclose(maps);
  return (uint8_t *)start;
}

#define PART(member, size) \
  { offsetof(struct fizz_region, member), size }

static void scribble(uint64_t state) {
  static const struct {
    size_t offset, size;
  } parts[] = {
      {0, offsetof(struct fizz_region, reserved)},
      PART(progress, sizeof(struct fizz_progress)),
      PART(inputs, 256),
      PART(input_bytes, 256),
      PART(seen, 512),
      PART(watch, 512),
      PART(closest, 4096),
      PART(output, 128),
      PART(output, 4096),
  };
  static uint8_t *region;
  if (next(&state) % 8 != 0) return;
  if (!region) region = find_region();
  if (!region) return;
  size_t part = next(&state) % (sizeof parts / sizeof *parts);
  for (uint64_t n = 1 + next(&state) % 8; n > 0; n--)
    region[parts[part].offset + next(&state) % parts[part].size] = next(&state);
}

#ifdef HARNESS
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t state = size;
  for (size_t i = 0; i < size; i++) state = 257 * state + data[i];
  scribble(state);
  return 0;
}
#else
unsigned __VERIFIER_nondet_uint(void);

int main(void) { scribble(__VERIFIER_nondet_uint()); }
#endif
