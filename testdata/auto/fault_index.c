// Solution: x = 123456789, the only input whose index is past the table. The write lands on the
// field after it.

#include <stdlib.h>

unsigned __VERIFIER_nondet_uint(void);
void reach_error(void) { abort(); }

static struct {
  int table[8];
  volatile int after;
} memory;

int main(void) {
  unsigned x = __VERIFIER_nondet_uint();
  unsigned long long hash = x * 5u + 3677683350u;
  memory.table[(hash + 1) >> 29] = 1;
  if (memory.after) reach_error();
  return 0;
}
