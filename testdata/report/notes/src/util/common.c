#include "../notes.h"

static void leave(struct notes *notes) { longjmp(notes->failure, 1); }

void notes_fail(struct notes *notes) {
  notes->total = -1;
  leave(notes);
}

uint32_t notes_crc(const uint8_t *data, size_t size) {
  uint32_t sum = 0;
  for (size_t i = 0; i < size; i++) sum += data[i];
  return sum | 0x80000000U;
}

int notes_spread(int low, int high) {
  int steps = clamp(high & 63) - low;
  return 1200 / steps;
}
