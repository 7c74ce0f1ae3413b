// Solution: "31415926".

#include <stdlib.h>

char __VERIFIER_nondet_char(void);
void reach_error(void) { abort(); }

int main(void) {
  char text[13] = {0};
  for (int i = 0; i < 12; i++) text[i] = __VERIFIER_nondet_char();
  if (strtoll(text, NULL, 10) == 31415926) reach_error();
  return 0;
}
