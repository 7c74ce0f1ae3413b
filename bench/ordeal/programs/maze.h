// Three bugs, each with a signal of its own, and branches that get rarer one by one, so that
// coverage goes on growing.
#include <assert.h>
#include <stdint.h>
#include <string.h>

enum { MAZE_BYTES = 32 };

static volatile int sink;
static int *volatile nowhere;

static uint64_t mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

#define GATE(bits) \
  if (mix(key + __COUNTER__) >> (64 - (bits)) == 0) sink++
#define GATES(bits) \
  GATE(bits);       \
  GATE(bits);       \
  GATE(bits + 1);   \
  GATE(bits + 1);   \
  GATE(bits + 2);   \
  GATE(bits + 2)

static void maze(const uint8_t input[MAZE_BYTES]) {
  uint64_t words[MAZE_BYTES / 8];
  memcpy(words, input, sizeof words);
  uint64_t key = mix(mix(mix(words[0]) + words[1]) + words[2]) + words[3];
  GATES(4);
  GATES(8);
  GATES(11);
  GATES(14);
  GATES(16);
  GATES(18);
  GATES(20);
  GATES(40);
  if (input[3] == 'F' && input[17] == 'z') *nowhere = 1;
  if (mix(~key) >> 52 == 0) sink = 100 / (input[9] & 1);
  assert(mix(-key) >> 49 != 1);
}
