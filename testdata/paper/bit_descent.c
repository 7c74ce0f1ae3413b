// Solution: x = 0x4808c099. Bit descent solves it: the xor gives the branching function many local
// minima, but each right bit brings it closer.

extern void reach_error(void);
extern unsigned __VERIFIER_nondet_uint(void);

int main(void) {
  unsigned x = __VERIFIER_nondet_uint();
  if ((x ^ 0x5a3c96e1u) == 0x12345678u) reach_error();
  return 0;
}
