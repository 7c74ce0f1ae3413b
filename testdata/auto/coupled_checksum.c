// Solution: the bytes 77 0 0 0 0 201 0 0 0 0 0 99, then their checksum, 3644015615.

#include <stdlib.h>

unsigned char __VERIFIER_nondet_uchar(void);
unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

int main(void) {
  unsigned char body[12];
  unsigned sum = 0;
  for (int i = 0; i < 12; i++) {
    body[i] = __VERIFIER_nondet_uchar();
    sum = sum * 31 + body[i];
  }
  if (sum != __VERIFIER_nondet_uint()) return 0;
  if (body[0] == 77 && body[5] == 201 && body[11] == 99) reach_error();
  return 0;
}
