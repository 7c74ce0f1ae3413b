// Solution: c = 77, f = 2.5, s = 12345, which typed descent finds. These are the three typed reads
// of section 3 of the report.

extern void reach_error(void);
extern char __VERIFIER_nondet_char(void);
extern short __VERIFIER_nondet_short(void);
extern float __VERIFIER_nondet_float(void);

int main(void) {
  char c = __VERIFIER_nondet_char();
  float f = __VERIFIER_nondet_float();
  short s = __VERIFIER_nondet_short();
  if (c == 77 && f == 2.5f && s == 12345) reach_error();
  return 0;
}
