// getline resizes the caller's block, which the C library cannot do if it is in the arena.
// The linker takes this file only for a program that calls one of these and does not define it.
#include <stdlib.h>
#include <string.h>

#include "hooks.h"

// Without <stdio.h>, which defines getline inline.
struct _IO_FILE;
ssize_t __getdelim(char **line, size_t *room, int delimiter, struct _IO_FILE *stream);
void *__fizz_realloc(void *pointer, size_t size);

enum { FIRST_ROOM = 120 };  // as in glibc

static ssize_t read_line(char **line, size_t *room, int delimiter, struct _IO_FILE *stream) {
  struct state *s = fizz_state;
  if (!s || !s->reset.has_arena) return __getdelim(line, room, delimiter, stream);
  ssize_t length = __getdelim(&s->line, &s->line_room, delimiter, stream);
  size_t needed = length < 0 ? 1 : length + 1;
  if (!*line || *room < needed) {
    *room = needed < FIRST_ROOM ? FIRST_ROOM : 2 * needed;
    *line = __fizz_realloc(*line, *room);
  }
  if (length >= 0) memcpy(*line, s->line, needed);
  return length;
}

WEAK ssize_t getdelim(char **line, size_t *room, int delimiter, struct _IO_FILE *stream) {
  return read_line(line, room, delimiter, stream);
}

WEAK ssize_t getline(char **line, size_t *room, struct _IO_FILE *stream) {
  return read_line(line, room, '\n', stream);
}
