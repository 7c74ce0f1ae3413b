// Solution: x = 123456789 or more, which sensitivity finds by flipping a high bit. This is the
// comparison that section 2 of the report instruments.

extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);

int main(void) {
  int x = __VERIFIER_nondet_int();
  if (x < 123456789) return 0;
  reach_error();
  return 0;
}
