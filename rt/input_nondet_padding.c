// Makes up the values that a run reads after its input is used up.
#include <string.h>

#include "input.h"

INLINE uint32_t size_of(uint32_t tag) {
  static const uint8_t sizes[16] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 4, 8};
  return sizes[tag % sizeof sizes];
}

INLINE uint32_t draw(struct run *run) { return mix(run->random += 0x9e3779b9U); }

// One run keeps one range and one share of zeros, so that some runs stay in a loop for long and
// some within a narrow assumption.
static void choose_distribution(struct state *s) {
  static const uint8_t spreads[] = {1, 2, 3, 4, 6, 10, 20, 127};
  static const uint8_t zero_shares[] = {0, 0, 8, 32, 64, 128, 128, 224};
  struct run *run = &s->run;
  run->random = run_seed(s);
  uint32_t bits = draw(run);
  run->spread = spreads[bits & 7];
  run->zero_share = zero_shares[bits >> 3 & 7];
}

// The bits of a small positive integer as a float with that many fraction bits and that bias.
static uint64_t float_bits(uint32_t number, int fraction_bits, int bias) {
  int exponent = 31 - __builtin_clz(number);
  return ((uint64_t)(bias + exponent - 1) << fraction_bits) +
         ((uint64_t)number << (fraction_bits - exponent));
}

INLINE uint64_t pad_small(const struct run *run, uint32_t type, uint32_t bits) {
  uint32_t number = type == FIZZ_BOOL ? 1 : 1 + (((bits >> 16) * run->spread) >> 16);
  uint64_t value = number;
  if (type == FIZZ_FLOAT32) value = float_bits(number, 23, 127);
  if (type == FIZZ_FLOAT64) value = float_bits(number, 52, 1023);
  return value & -(uint64_t)((bits & 0xff) >= run->zero_share);  // a branch here would be random
}

INLINE struct echo *echo_of(struct state *s, uint32_t tag) {
  return &s->echoes[(tag >> FIZZ_DEPTH_BITS) % ECHO_ORIGINS];
}

// Repeats one of the last few values that came from the same call.
static uint64_t pad_echo(struct state *s, uint32_t tag, uint32_t bits) {
  struct run *run = &s->run;
  for (uint32_t runs = s->runs; run->echoes_known < run->result.values; run->echoes_known++) {
    uint32_t earlier = s->values[run->echoes_known];
    struct echo *echo = echo_of(s, earlier);
    if (echo->run != runs || echo->tag != earlier) {
      echo->run = runs;
      echo->tag = earlier;
      echo->count = 0;
    }
    echo->offsets[echo->count++ % ECHO_CHOICES] = run->echoes_end;
    run->echoes_end += size_of(earlier);
  }
  const struct echo *echo = echo_of(s, tag);
  if (echo->run != s->runs || echo->tag != tag) return pad_small(run, tag & DEPTH_MASK, bits);
  uint32_t choices = echo->count < ECHO_CHOICES ? echo->count : ECHO_CHOICES;
  uint64_t value;
  memcpy(&value, s->bytes + echo->offsets[((bits >> 16) * choices) >> 16], sizeof value);
  return value;
}

// Returns the bits of the next value, or of half of a 128-bit one.
uint64_t fizz_pad(struct state *s, uint32_t tag) {
  static const uint8_t mixture[] = {FIZZ_PAD_SMALL, FIZZ_PAD_SMALL, FIZZ_PAD_SMALL,
                                    FIZZ_PAD_SMALL, FIZZ_PAD_ECHO,  FIZZ_PAD_ECHO,
                                    FIZZ_PAD_ECHO,  FIZZ_PAD_RANDOM};
  uint32_t padding = s->batch.padding;
  if (padding == FIZZ_PAD_ZERO) return 0;
  if (padding == FIZZ_PAD_85) return 0x5555555555555555;
  if (!s->run.spread) choose_distribution(s);
  uint32_t bits = draw(&s->run);
  if (padding == FIZZ_PAD_MIXED) padding = mixture[bits >> 8 & 7];
  if (padding == FIZZ_PAD_SMALL) return pad_small(&s->run, tag & DEPTH_MASK, bits);
  if (padding == FIZZ_PAD_ECHO) return pad_echo(s, tag, bits);
  return (uint64_t)bits << 32 | draw(&s->run);
}
