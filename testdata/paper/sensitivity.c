// Solution: x = 1 << 20. Sensitivity solves it: x is one flip away from the empty input, and the
// polynomial gives a descent no slope to follow.

extern void reach_error(void);
extern unsigned __VERIFIER_nondet_uint(void);

int main(void) {
  unsigned x = __VERIFIER_nondet_uint();
  if (x * x * x + x * 2654435761u == 0x9b100000u) reach_error();
  return 0;
}
