// Solution: "gray-box".

#include <stdlib.h>
#include <string.h>

char __VERIFIER_nondet_char(void);
void reach_error(void) { abort(); }

int main(void) {
  char text[8];
  for (int i = 0; i < 8; i++) text[i] = __VERIFIER_nondet_char() ^ (i + 1);
  if (memcmp(text, "fpb}(dhp", 8) == 0) reach_error();
  return 0;
}
