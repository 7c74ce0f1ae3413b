// A recursive-descent parser of text. The error needs "sqr(" and a value of 1370, as in
// "sqr(37)+1".
#include <stdlib.h>
#include <string.h>

extern char __VERIFIER_nondet_char(void);
extern void reach_error(void);

static const char *next;
static int squares;

static unsigned sum(int depth);

static int accept(const char *word) {
  if (strncmp(next, word, strlen(word)) != 0) return 0;
  next += strlen(word);
  return 1;
}

static unsigned bracketed(int depth) {
  if (depth > 4) exit(1);
  unsigned value = sum(depth + 1);
  if (!accept(")")) exit(1);
  return value;
}

static unsigned atom(int depth) {
  if (accept("-")) return -atom(depth);
  if (accept("(")) return bracketed(depth);
  if (accept("sqr(")) {
    unsigned value = bracketed(depth);
    squares++;
    return value * value;
  }
  if (*next < '0' || *next > '9') exit(1);
  unsigned value = 0;
  while (*next >= '0' && *next <= '9') value = 10 * value + (*next++ - '0');
  return value;
}

static unsigned product(int depth) {
  unsigned value = atom(depth);
  for (;;) {
    if (accept("*")) {
      value *= atom(depth);
    } else if (accept("/")) {
      unsigned divisor = atom(depth);
      if (divisor == 0) exit(1);
      value /= divisor;
    } else {
      return value;
    }
  }
}

static unsigned sum(int depth) {
  unsigned value = product(depth);
  while (*next == '+' || *next == '-') value += *next++ == '+' ? product(depth) : -product(depth);
  return value;
}

int main(void) {
  static char text[25];
  for (int i = 0; i < 24; i++) text[i] = __VERIFIER_nondet_char();
  next = text;
  unsigned value = sum(0);
  if (*next != 0) return 1;
  if (squares > 0 && value == 1370) reach_error();
  return 0;
}
