// What the libFuzzer and AFL++ harnesses share: input from bytes, and the ways a run ends.
// The build renames the task's main and its calls of exit, abort and the like to bench_*.
#pragma once

#include <stdint.h>
#include <string.h>

#include "nondet.h"
#include "peer_limits.h"

int bench_main(int argc, char **argv);

static const uint8_t *input;
static size_t input_left, padding_left;

// Fills a zeroed value. Inlined, so that the common case is one load.
__attribute__((always_inline)) static inline void take(void *value, size_t size) {
  if (input_left >= size) {
    memcpy(value, input, size);
    input += size;
    input_left -= size;
    return;
  }
  if (padding_left < size - input_left) end_run();
  padding_left -= size - input_left;
  if (input_left) memcpy(value, input, input_left);
  input_left = 0;
}

__attribute__((always_inline)) static inline widest next_integer(size_t size) {
  widest value = 0;
  take(&value, size);
  return value;
}

static inline _Bool next_bool(void) { return next_integer(1) & 1; }

static inline float next_float(void) {
  float value = 0;
  take(&value, sizeof value);
  return value;
}

static inline double next_double(void) {
  double value = 0;
  take(&value, sizeof value);
  return value;
}

void bench_exit(void) { end_run(); }
void bench__exit(void) { end_run(); }
void bench__Exit(void) { end_run(); }
void bench_abort(void) { end_run(); }
void bench___assert_fail(void) { end_run(); }

static void run_task(const uint8_t *data, size_t size) {
  input = data;
  input_left = size;
  padding_left = PEER_PADDING;
  char name[] = "program";
  bench_main(1, (char *[]){name, NULL});
}
