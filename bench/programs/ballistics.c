// Floating-point ranges, special values and a simulation. The error needs a fast shot that lands
// in a window a millimetre wide.
#include <math.h>

extern double __VERIFIER_nondet_double(void);
extern float __VERIFIER_nondet_float(void);
extern void reach_error(void);

int main(void) {
  double speed = __VERIFIER_nondet_double(), angle = __VERIFIER_nondet_double();
  float drag = __VERIFIER_nondet_float();
  if (speed != speed || angle != angle) return 1;
  if (speed == INFINITY) return 2;
  if (drag * 8 == 0.625f) return 3;
  if (!(speed > 5 && speed < 90 && angle > 0.1 && angle < 1.4)) return 4;
  if (!(drag >= 0 && drag < 0.05f)) return 5;
  double x = 0, y = 0, across = speed * cos(angle), up = speed * sin(angle);
  while (y >= 0) {
    x += across / 4;
    y += up / 4;
    across -= drag * across;
    up -= 9.81 / 4;
    if (x > 100 && x < 120 && y < 30) return 6;
    if (y > 350) return 7;
  }
  if (x > 321.5 && x < 321.501 && speed > 60) reach_error();
  return 0;
}
