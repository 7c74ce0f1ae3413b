// A ring buffer, as a driver for a serial port might have. Try: fizz unit examples/ring.c
#include <stdbool.h>
#include <stdint.h>

enum { CAPACITY = 16 };

struct ring {
  uint8_t data[CAPACITY];
  unsigned head, count;
};

void ring_init(struct ring *ring) { ring->head = ring->count = 0; }

bool ring_put(struct ring *ring, uint8_t byte) {
  if (ring->count == CAPACITY) return false;
  ring->data[(ring->head + ring->count) % CAPACITY] = byte;
  ring->count++;
  return true;
}

bool ring_get(struct ring *ring, uint8_t *byte) {
  if (ring->count == 0) return false;
  *byte = ring->data[ring->head];
  ring->head = (ring->head + 1) % CAPACITY;
  ring->count--;
  return true;
}
