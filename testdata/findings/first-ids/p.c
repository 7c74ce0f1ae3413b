#include <assert.h>
#include <stdlib.h>

void other_file(int c);

static void die(void) { abort(); }
static void give_up(void) { abort(); }
static int deeper(volatile int depth) { return deeper(depth + 1) * depth; }
static void parse(int c) { assert(c != '!'); }

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  if (size < 2 || data[1] != '!') return 0;
  if (data[0] == 'a') parse(data[1]);
  if (data[0] == 'b') die();
  if (data[0] == 'c') return deeper(0);
  if (data[0] == 'd') give_up();
  if (data[0] == 'e') give_up();
  if (data[0] == 'f') other_file(data[1]);
  return 0;
}
