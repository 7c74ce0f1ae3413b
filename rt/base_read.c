// Reads a whole file, for a program that runs on its own.
#include <stdio.h>
#include <stdlib.h>

#include "base.h"

void fizz_cannot_read(const char *name) {
  perror(name);
  exit(1);
}

// Returns a block of the program's heap.
uint8_t *fizz_read_all(int fd, const char *name, size_t *size) {
  uint8_t *data = NULL;
  size_t room = 0;
  *size = 0;
  for (ssize_t got = 1; got; *size += got) {
    if (*size == room && !(data = realloc(data, room = 2 * room + PAGE))) fizz_cannot_read(name);
    if ((got = sys_read(fd, data + *size, room - *size)) < 0) fizz_cannot_read(name);
  }
  fizz_mark_initialized(data, *size);
  return data;
}
