// Solution: 7654321, 7654322, 7654323, 0. Loop heads solve it: the loop condition is covered after
// one iteration, and the count depends on no input bit, so only inverting later iterations changes
// it.

extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);

int main(void) {
  int count = 0;
  while (__VERIFIER_nondet_int() == 7654321 + count) count++;
  if (count == 3) reach_error();
  return 0;
}
