// Solution: x = 123456789, y = 4321.5. Typed descent solves it, following the gradient of an int
// and of a double.

extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);
extern double __VERIFIER_nondet_double(void);

int main(void) {
  int x = __VERIFIER_nondet_int();
  double y = __VERIFIER_nondet_double();
  if (3LL * x + 11 == 370370378 && y * y > 1522756 && y == 4321.5) reach_error();
  return 0;
}
