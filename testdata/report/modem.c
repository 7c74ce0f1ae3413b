// A modem's command parser, with branches that no input can take.
#include <string.h>

extern char __VERIFIER_nondet_char(void);
extern int __VERIFIER_nondet_int(void);
extern float __VERIFIER_nondet_float(void);
extern void reach_error(void);

static int set_rate(int step) {
  if (step < 1 || step > 48) return -1;
  int baud = 96 + 8 * step;
  if (baud < 100) {
    if (step % 2) return 1;
    return baud > 50 ? 2 : 3;
  }
  switch (baud / 100) {
    case 1:
      return 4;
    case 9:
      return 5;
  }
  if (baud == 336) reach_error();
  return 0;
}

int main(void) {
  char word[5] = {0};
  for (int i = 0; i < 4; i++) word[i] = (char)(__VERIFIER_nondet_char() & 0x5f);
  if (word[0] == 'a') return 1;
  if (strcmp(word, "ATDt") == 0) return 2;
  if (!strcmp(word, "RATE")) return set_rate(__VERIFIER_nondet_int());

  float gain = __VERIFIER_nondet_float();
  if (gain > 1.5f) gain = 1.5f;
  if (gain >= 2.0f) return 3;
  return 0;
}
