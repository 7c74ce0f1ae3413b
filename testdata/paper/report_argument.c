// Solution: x = 123456789 or more, which sensitivity finds at the call. From section 2 of the
// report: the branch sees only 0 or 1.

extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);

static void foo(int b) {
  if (b) return;
  reach_error();
}

int main(void) {
  int x = __VERIFIER_nondet_int();
  foo(x < 123456789);
  return 0;
}
