// Solution: push 33 times, marking the first item and giving the last another value, and then pop.
// The queue takes one item too many. The reset must stay low throughout.

#include <stdlib.h>

unsigned char __VERIFIER_nondet_uchar(void);
void reach_error(void) { abort(); }

enum { SIZE = 32 };

static unsigned bit(void) { return __VERIFIER_nondet_uchar() & 1; }

int main(void) {
  unsigned char items[SIZE] = {0}, marked = 0;
  unsigned head = 0, count = 0, ahead = 0, used = 0;
  for (;;) {
    unsigned reset = bit(), push = bit(), pop = bit(), mark = bit() & push & !used;
    unsigned char item = __VERIFIER_nondet_uchar();
    if (reset | (push & (count > SIZE)) | (pop & (count == 0))) abort();
    if (pop & (ahead == 1) & (items[head] != marked)) reach_error();
    unsigned char *tail = &items[(head + count) % SIZE];
    *tail ^= -push & (*tail ^ item);
    ahead -= pop & (ahead > 0);
    head = (head + pop) % SIZE;
    count += push - pop;
    marked |= -mark & item;
    ahead |= -mark & count;
    used |= mark;
  }
}
