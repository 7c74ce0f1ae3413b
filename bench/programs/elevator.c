// A state machine that stops at the first illegal event. The error needs the service mode on the
// top floor, with a full load and the doors open.
extern int __VERIFIER_nondet_int(void);
extern void reach_error(void);

enum { UP = 1, DOWN, OPEN, CLOSE, ENTER, LEAVE, KEY };
enum { TOP = 7, CAPACITY = 4 };

static int level, doors_open, load, key_turns, in_service;

static int step(int event) {
  if (event != KEY) key_turns = 0;
  switch (event) {
    case UP:
      return !doors_open && ++level <= TOP;
    case DOWN:
      return !doors_open && --level >= 0;
    case OPEN:
      if (level % 3 == 2 && !in_service) return 0;
      doors_open = 1;
      return 1;
    case CLOSE:
      doors_open = 0;
      return 1;
    case ENTER:
      return doors_open && ++load <= CAPACITY;
    case LEAVE:
      return doors_open && --load >= 0;
    case KEY:
      if (level == 3 && load == 1 && ++key_turns == 3) in_service = 1;
      return 1;
    default:
      return 0;
  }
}

int main(void) {
  for (int i = 0; i < 100 && step(__VERIFIER_nondet_int()); i++)
    if (in_service && level == TOP && doors_open && load == CAPACITY) reach_error();
  return 0;
}
