// Notes on the board when each planted bug is first reached and first triggered. The board is the
// file that BENCH_BOARD names, which board.go reads and writes too.
#include "canary.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

// The times are nanoseconds since 1970, or 0.
struct row {
  int64_t reached, triggered, mended;
};

enum { kRows = 16 };

static struct row own_board[kRows];
static volatile struct row *board = own_board;

__attribute__((constructor)) static void open_board(void) {
  const char *path = getenv("BENCH_BOARD");
  if (!path) return;
  int file = open(path, O_RDWR);
  board = mmap(NULL, sizeof own_board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (board == MAP_FAILED) abort();
  close(file);
}

static void note_time(volatile int64_t *first) {
  if (*first) return;
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *first = now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

static bool triggers(int bug, bool condition) {
  note_time(&board[bug].reached);
  if (!condition) return false;
  note_time(&board[bug].triggered);
  if (!board[bug].mended) abort();
  return true;
}

long bug_if_above(int bug, long value, long most) {
  return triggers(bug, (unsigned long)value > (unsigned long)most) ? most : value;
}

long bug_if_differs(int bug, long value, long right) {
  triggers(bug, value != right);
  return right;
}

long bug_if_equal(int bug, long value, long bad, long safe) {
  return triggers(bug, value == bad) ? safe : value;
}

long bug_if_both(int bug, long value, long bad, long other, long other_bad, long safe) {
  return triggers(bug, value == bad && other == other_bad) ? safe : value;
}

void *bug_if_moved(int bug, void *kept, void *fresh, long old_size, long size) {
  (void)kept;  // the program must still compute it, as the real bug would
  triggers(bug, old_size != size);
  return fresh;
}
