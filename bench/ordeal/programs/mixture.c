// Has every kind of value and comparison, so that its results fill every part of a region.
#include <string.h>

int __VERIFIER_nondet_int(void);
char __VERIFIER_nondet_char(void);
_Bool __VERIFIER_nondet_bool(void);
double __VERIFIER_nondet_double(void);
__int128 __VERIFIER_nondet_int128(void);
void reach_error(void) {}

int state, table[8];

int main(void) {
  char word[6] = "";
  for (int i = 0; i < 5; i++) word[i] = __VERIFIER_nondet_char();
  if (strcmp(word, "magic") == 0) state = 1;
  if (__VERIFIER_nondet_double() > 1e6) state += 2;
  if (__VERIFIER_nondet_int128() == (__int128)7 << 90) state += 4;
  for (int i = 0; i < 4 && __VERIFIER_nondet_bool(); i++) {
    int x = __VERIFIER_nondet_int();
    if (x * 3 + state == 1000) state += 8;
    if (x > 0 && x < 8) state += table[x] + 100 / x;
  }
  if (state == 15) reach_error();
}
