// Solution: 7654321, 7654322, ..., 7654344. The Monte Carlo walk solves it: the count is an IID
// pivot, and the walk learns from closer pivots which way to go in the loop body.

extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);

int main(void) {
  int count = 0;
  for (int i = 0; i < 24; i++)
    if (__VERIFIER_nondet_int() == 7654321 + i) count++;
  if (count == 24) reach_error();
  return 0;
}
