// Makes up the values that a run reads after its input is used up.
#include <string.h>

#include "runtime.h"

uint32_t fizz_type_size(uint32_t type) {
  static const uint8_t sizes[] = {1, 1, 1, 1, 2, 2, 4, 4, 8, 8, 16, 16, 4, 8};
  return type < sizeof sizes ? sizes[type] : 1;
}

static uint32_t draw(struct run *run) { return mix(run->random += 0x9e3779b9U); }

// One run keeps one range and one share of zeros, so that some runs stay in a loop for long and
// some within a narrow assumption.
static void choose_temper(struct state *s) {
  static const uint8_t spreads[] = {1, 2, 3, 4, 6, 10, 20, 127};
  static const uint8_t zero_shares[] = {0, 0, 8, 32, 64, 128, 128, 224};
  struct run *run = &s->run;
  run->random =
      mix(s->batch.seed ^ s->batch.seed >> 32) + mix(s->batch.first_index + run->result.index);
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

static void pad_small(struct run *run, uint32_t type, uint8_t *value) {
  uint32_t bits = draw(run), number = 1 + (((bits >> 16) * run->spread) >> 16);
  uint64_t wide[2] = {number, 0};
  if ((bits & 0xff) < run->zero_share)
    wide[0] = 0;
  else if (type == FIZZ_BOOL)
    wide[0] = 1;
  else if (type == FIZZ_FLOAT32)
    wide[0] = float_bits(number, 23, 127);
  else if (type == FIZZ_FLOAT64)
    wide[0] = float_bits(number, 52, 1023);
  memcpy(value, wide, sizeof wide);
}

static struct echo *echo_of(struct state *s, uint32_t tag) {
  return &s->echoes[(tag >> FIZZ_DEPTH_BITS) % ECHO_ORIGINS];
}

// Repeats one of the last few values that came from the same call.
static bool pad_echo(struct state *s, uint32_t tag, uint8_t *value) {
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
    run->echoes_end += fizz_type_size(earlier & DEPTH_MASK);
  }
  const struct echo *echo = echo_of(s, tag);
  if (echo->run != s->runs || echo->tag != tag) return false;
  uint32_t choices = echo->count < ECHO_CHOICES ? echo->count : ECHO_CHOICES;
  memcpy(value, s->bytes + echo->offsets[((draw(run) >> 16) * choices) >> 16], 16);
  return true;
}

// Fills the 16 bytes at `value`, of which the caller takes as many as the tag's type has.
void fizz_pad(struct state *s, uint32_t tag, uint8_t *value) {
  static const uint8_t mixture[] = {FIZZ_PAD_SMALL, FIZZ_PAD_SMALL, FIZZ_PAD_SMALL,
                                    FIZZ_PAD_SMALL, FIZZ_PAD_ECHO,  FIZZ_PAD_ECHO,
                                    FIZZ_PAD_ECHO,  FIZZ_PAD_RANDOM};
  uint32_t padding = s->batch.padding, type = tag & DEPTH_MASK;
  if (padding == FIZZ_PAD_ZERO || padding == FIZZ_PAD_85) {
    memset(value, padding == FIZZ_PAD_85 ? 85 : 0, 16);
    return;
  }
  if (!s->run.spread) choose_temper(s);
  if (padding == FIZZ_PAD_MIXED) padding = mixture[draw(&s->run) & 7];
  if (padding == FIZZ_PAD_RANDOM) {
    for (uint32_t at = 0; at < fizz_type_size(type); at += sizeof(uint32_t))
      memcpy(value + at, &(uint32_t){draw(&s->run)}, sizeof(uint32_t));
  } else if (padding == FIZZ_PAD_SMALL || !pad_echo(s, tag, value)) {
    pad_small(&s->run, type, value);
  }
}
