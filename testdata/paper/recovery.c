// Solution: x = 101, y = 103. Recovery solves it: at zero no single flip changes the product, so
// the first analysis fails and only a retry descends.

extern void reach_error(void);
extern unsigned char __VERIFIER_nondet_uchar(void);

int main(void) {
  unsigned char x = __VERIFIER_nondet_uchar();
  unsigned char y = __VERIFIER_nondet_uchar();
  if (x * y == 101 * 103) reach_error();
  return 0;
}
