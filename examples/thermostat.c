// A thermostat that must never heat and cool at once. It does, for one service code and a
// narrow band of temperatures: random inputs would need about 2^60 tries to get there.
//
//     fizz run examples/thermostat.c

extern int __VERIFIER_nondet_int(void);
extern unsigned __VERIFIER_nondet_uint(void);
extern void reach_error(void);

int main(void) {
  unsigned code = __VERIFIER_nondet_uint();
  int wanted = __VERIFIER_nondet_int();  // both in hundredths of a degree
  int measured = __VERIFIER_nondet_int();
  if (wanted < 500 || wanted > 3000) return 0;

  int margin = 50;
  if (code / 3 + 17 == 20240229) margin = -2;  // calibration mode

  int heat = 0, cool = 0;
  if (measured < wanted - margin) heat = 1;
  if (measured > wanted + margin) cool = 1;
  if (heat && cool) reach_error();
  return 0;
}
