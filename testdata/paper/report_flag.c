// Solution: x = 123456789 or more, which sensitivity finds at the assignment. From section 2 of the
// report: the branch sees only a stored flag.

#include <stdbool.h>

extern void reach_error(void);
extern int __VERIFIER_nondet_int(void);

struct ListItem {
  bool flag;
};

int main(void) {
  struct ListItem first, *item = &first;
  int x = __VERIFIER_nondet_int();
  item->flag = x < 123456789;
  if (item->flag) return 0;
  reach_error();
  return 0;
}
