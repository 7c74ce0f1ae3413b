// Solution: x = 0xfedcba9876543. Without 128-bit integers, only the low half is compared.

#include <stdlib.h>

unsigned long long __VERIFIER_nondet_ulonglong(void);
void reach_error(void) { abort(); }

#ifdef __SIZEOF_INT128__
typedef unsigned __int128 wide;
#else
typedef unsigned long long wide;
#endif

int main(void) {
  wide x = __VERIFIER_nondet_ulonglong();
  wide product = (wide)0xd0461e45d7d56 << 32 << 32 | 0x7b643ae9995d7cff;
  if (x * 0xd1342543de82ef95 == product) reach_error();
  return 0;
}
