// Solution: x = 0, y = -1, which sensitivity finds. From section 3 of the report: the calling
// context keeps the second call a target after the first is covered.

extern void abort(void);
extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);

static int calls;

static void foo(int x) {
  if (x < 0) {
    if (calls) reach_error();
    abort();
  }
}

int main(void) {
  int x = __VERIFIER_nondet_int();
  int y = __VERIFIER_nondet_int();
  foo(x);
  calls++;
  foo(y);
  return 0;
}
