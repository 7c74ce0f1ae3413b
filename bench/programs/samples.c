// A long input with conditions on counts. The error is unreachable: the filter's output always
// lies between the extremes of its input.
extern short __VERIFIER_nondet_short(void);
extern void reach_error(void);

enum { SAMPLES = 500 };

int main(void) {
  int sample[SAMPLES], lowest = 32767, highest = -32768;
  for (int i = 0; i < SAMPLES; i++) {
    sample[i] = __VERIFIER_nondet_short();
    if (sample[i] < lowest) lowest = sample[i];
    if (sample[i] > highest) highest = sample[i];
  }
  int total = 0, peaks = 0, rising = 0, alarms = 0;
  for (int i = 1; i + 1 < SAMPLES; i++) {
    int smooth = (sample[i - 1] + 2 * sample[i] + sample[i + 1]) / 4;
    if (smooth < lowest || smooth > highest) reach_error();
    total += sample[i];
    if (sample[i] > sample[i - 1] && sample[i] > sample[i + 1]) peaks++;
    rising = sample[i] > sample[i - 1] ? rising + 1 : 0;
    if (rising == 20) alarms++;
  }
  if (peaks == 77) alarms++;
  if (total == 1234567) alarms++;
  if (lowest > 1000) alarms++;
  if (sample[450] == 3 * sample[17] + 9001) alarms++;
  return alarms;
}
