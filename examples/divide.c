// To test a function of your own, call it from a main that asks fizz for its arguments. Declare
// each kind that you ask for: there are also __VERIFIER_nondet_uint, _long, _double and others.
extern int __VERIFIER_nondet_int(void);

static int seconds_to_go(int distance, int power) {
  if (distance < 0 || power < 0 || power > 1000000) return -1;
  return distance / (3 * power - 123456);
}

int main(void) {
  int distance = __VERIFIER_nondet_int();
  int power = __VERIFIER_nondet_int();
  seconds_to_go(distance, power);
  return 0;
}
