// Solution: 20,000 values of any kind. The optimizer solves it: the loop outruns the limits on
// trace length and input size, so only a rerun with raised limits gets past it.

extern void reach_error(void);
extern char __VERIFIER_nondet_char(void);

int main(void) {
  for (int i = 0; i < 20000; i++) __VERIFIER_nondet_char();
  reach_error();
  return 0;
}
