// Exact, wrapping and coupled integer conditions. The error needs x = 1000, y = 234 and
// wide = 987654321987.
extern int __VERIFIER_nondet_int(void);
extern unsigned __VERIFIER_nondet_uint(void);
extern unsigned long long __VERIFIER_nondet_ulonglong(void);
extern void reach_error(void);

static unsigned gcd(unsigned a, unsigned b) { return b == 0 ? a : gcd(b, a % b); }

int main(void) {
  long long x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
  unsigned a = __VERIFIER_nondet_uint(), b = __VERIFIER_nondet_uint();
  unsigned long long wide = __VERIFIER_nondet_ulonglong();
  int solved = 0;
  if (a * 2654435761u == 0x12345678) solved++;
  if (a % 1009 == 77 && a / 1009 == 4242) solved++;
  if (a > 1000 && b > a && gcd(a, b) == 91) solved++;
  if ((a ^ b >> 3) == 0xcafe0000 && (b & 0xff) == 0x5a) solved++;
  if (x * x == 1522756 && x < 0) solved++;
  if (wide + 12345 < wide) solved++;
  if (3 * x + 5 * y == 4170 && x - y == 766 && 7 * wide + x == 6913580254909) reach_error();
  return solved;
}
