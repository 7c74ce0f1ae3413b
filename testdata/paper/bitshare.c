// Solution: x = y = 123456789. Bitshare solves it: a descent finds x, and only reusing that value
// at the same instruction finds y, which is scrambled.

extern void reach_error(void);
extern unsigned __VERIFIER_nondet_uint(void);

#define KEY 123456789u

static int is_key(unsigned x) { return x == KEY; }

static unsigned scramble(unsigned x) {
  x *= 2654435761u;
  return x * x + (x >> 15);
}

int main(void) {
  unsigned x = __VERIFIER_nondet_uint();
  if (!is_key(x)) return 0;
  unsigned y = __VERIFIER_nondet_uint();
  if (is_key(scramble(y) - scramble(KEY) + KEY)) reach_error();
  return 0;
}
