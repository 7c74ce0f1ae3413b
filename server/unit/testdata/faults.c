// Each function but the last four has one fault that a caller can meet.
#include <stddef.h>
#include <stdio.h>
#include <string.h>

int sum(const unsigned char *data, size_t length) {
  int total = 0;
  for (size_t i = 0; length > 2 && i <= length; i++) total += data[i];
  return total;
}

static int scale(int level) { return 1000 / (level - 77); }

int volume(unsigned char level) { return level > 50 ? scale(level) : 0; }

size_t greet(const char *name) {
  char text[8];
  strcpy(text, name);
  return strlen(text);
}

int label(unsigned char number) {
  char text[4];
  return sprintf(text, "#%d", number);
}

void behead(char *text) { memcpy(text, text + 1, strlen(text)); }

static int ratio(int divisor) { return 1000 / divisor; }

int safe_ratio(int divisor) { return divisor > 0 ? ratio(divisor) : 0; }

int light(int on) { return on ? *(volatile int *)0x40020000 = on : 0; }

int peek(const int *cell) { return *cell; }
