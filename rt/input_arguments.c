// Input as the program's command line. A zero byte ends each argument, and the last needs none.
// They take the place of an argument that is just @@, or else follow all others.
#include <string.h>

#include "input.h"

// Each argument has at least one byte. The kernel gives a process fewer than this many of its own.
enum { MOST_ARGUMENTS = FIZZ_MAX_BYTES + (1 << 20) };
// A read past the last argument finds this many zeros, and not what an earlier run has left.
enum { CLEARED_BYTES = 256 };

static char *text;
static char **list;

static void open_arguments(struct state *s) {
  text = fizz_map(0, FIZZ_MAX_BYTES + CLEARED_BYTES, MAP_PRIVATE);
  list = fizz_map(0, MOST_ARGUMENTS * sizeof *list, MAP_PRIVATE);
}

static void renew_scratch(struct state *s) {
  if (!s->files_are_fresh) fizz_renew_scratch(s);
}

// As the kernel does, this lays the arguments end to end.
static char **append_input(const struct state *s, char **to) {
  uint32_t size = s->run.input_size;
  memset(mempcpy(text, s->run.input, size), 0, CLEARED_BYTES);
  fizz_mark_initialized(text, size + CLEARED_BYTES);
  for (char *at = text; at < text + size; at += strlen(at) + 1) *to++ = at;
  return to;
}

static void pass_arguments(struct state *s) {
  char **given = s->given_argv, **to = list;
  *to++ = *given++;
  while (*given && strcmp(*given, "@@") != 0) *to++ = *given++;
  to = append_input(s, to);
  if (*given) given++;
  while (*given) *to++ = *given++;
  *to = NULL;
  s->argc = (int)(to - list);
  s->argv = list;
  fizz_mark_initialized(list, (s->argc + 1) * sizeof *list);
}

static void remember_given(struct state *s) { s->given_argv = s->argv; }

const struct input_kind fizz_input_arguments = {
    .untyped = true,
    .start = remember_given,
    .open = open_arguments,
    .deliver = renew_scratch,
    .before_main = pass_arguments,
};
