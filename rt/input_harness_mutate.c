// The mutator that a harness's custom mutator may call for the parts that it has no opinion on.
#include <string.h>

#include "input.h"

enum change { FLIP, SET, ADD, EDGE, COPY, ERASE, INSERT, CHANGES };
enum { LONGEST = 8 };

static uint32_t below(uint32_t bound) {
  static uint32_t alone;
  uint32_t *random = fizz_state ? &fizz_state->run.random : &alone;
  return mix(*random += 0x9e3779b9U) % bound;
}

// The length of a piece, from 1 to `room`.
static size_t piece(size_t room) { return 1 + below(room < LONGEST ? room : LONGEST); }

static size_t insert(uint8_t *data, size_t size, size_t most) {
  size_t at = below(size + 1), length = piece(most - size);
  memmove(data + at + length, data + at, size - at);
  for (size_t i = 0; i < length; i++) data[at + i] = below(256);
  return size + length;
}

WEAK size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) {
  static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff, ' ', '0', 'A'};
  if (!most) return 0;
  if (size > most) size = most;
  enum change change = size ? below(CHANGES) : INSERT;
  if (change == INSERT && size < most) return insert(data, size, most);
  size_t at = below(size), length = piece(size - at);
  if (change == ERASE && length < size) {
    memmove(data + at, data + at + length, size - at - length);
    return size - length;
  }
  if (change == COPY)
    memmove(data + below(size - length + 1), data + at, length);
  else if (change == FLIP)
    data[at] ^= 1 << below(8);
  else if (change == ADD)
    data[at] += below(33) - 16;
  else
    data[at] = change == EDGE ? edges[below(sizeof edges)] : below(256);
  return size;
}
