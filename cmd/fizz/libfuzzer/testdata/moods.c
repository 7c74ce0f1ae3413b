// A harness that fails in the way that the letter after a "!" says. With the variable MOOD it has
// only that one way, behind "HI", so that two searches find the same.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *volatile held;
static volatile int sink;
static const char *mood = "";

// NOLINTBEGIN: each fault is the point
static void fail(char how, const uint8_t *data, size_t size) {
  switch (how) {
    case 'a':
      abort();
    case 'c':
      *(uint8_t *)data ^= 1;
      break;
    case 'e':
      exit(0);
    case 'h':
      for (;;) pause();
    case 'l':
      held = malloc(3);
      held = NULL;
      break;
    case 'm':
      free(held = malloc(300 << 20));
      break;
    case 'o':
      sink = data[size];
      break;
    case 's':
      *(volatile int *)8 = 1;
      break;
    case 'w':
      puts("said on stdout");
      fputs("said on stderr\n", stderr);
      break;
  }
}
// NOLINTEND

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  if (getenv("MOOD")) mood = getenv("MOOD");
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size && data[0] == '-') return -1;
  if (!*mood && size > 1 && data[0] == '!') fail((char)data[1], data, size);
  if (size > 1 && data[0] == 'H' && data[1] == 'I') fail(*mood, data, size);
  if (*mood == 'L' && size > 8) abort();
  for (size_t i = 0; *mood == 'T' && i < size; i++)
    if (data[i] > '~' || data[i] < '\t') abort();
  return 0;
}
