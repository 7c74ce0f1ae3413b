// The mutator that a harness's custom mutator may call for the parts that it has no opinion on.
#include <string.h>

#include "input.h"

enum change { FLIP, SET, ADD, EDGE, COPY, ERASE, INSERT, WORD, INSERT_WORD, CHANGES };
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

// Puts in a word of the dictionary, or one of the program's constants. Returns 0 if it does not
// fit.
static size_t put_word(uint8_t *data, size_t size, size_t most, bool inserts) {
  if (!fizz_state || !fizz_state->setup.word_count) return 0;
  const struct fizz_word *word = &fizz_state->region->words[below(fizz_state->setup.word_count)];
  size_t at = below(size + 1), end = at + word->size;
  size_t new_size = inserts ? size + word->size : end > size ? end : size;
  if (new_size > most) return 0;
  if (inserts) memmove(data + end, data + at, size - at);
  memcpy(data + at, word->bytes, word->size);
  return new_size;
}

WEAK size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most) {
  static const uint8_t edges[] = {0, 1, 0x7f, 0x80, 0xff, ' ', '0', 'A'};
  if (!most) return 0;
  if (size > most) size = most;
  enum change change = below(CHANGES);
  size_t with_word = change >= WORD ? put_word(data, size, most, change == INSERT_WORD) : 0;
  if (with_word) return with_word;
  if (!size || (change == INSERT && size < most)) return insert(data, size, most);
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
