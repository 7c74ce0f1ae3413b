// Solution: "open sesame" and a NUL, then from the 17th character on "fizz/1.0".

#include <stdlib.h>
#include <string.h>

char __VERIFIER_nondet_char(void);
void reach_error(void) { abort(); }

int main(void) {
  char word[17] = {0}, version[8];
  for (int i = 0; i < 16; i++) word[i] = __VERIFIER_nondet_char();
  for (int i = 0; i < 8; i++) version[i] = __VERIFIER_nondet_char();
  if (strcmp(word, "open sesame") == 0 && memcmp(version, "fizz/1.0", 8) == 0) reach_error();
  return 0;
}
