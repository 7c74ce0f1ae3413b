// Puts back the program's arguments and environment, which it may cut or reorder in place.
#include <string.h>

#include "base.h"

// A list of strings that ends with NULL. The kernel lays the strings end to end.
struct strings {
  char **list, *text, *copy;
  size_t list_size, text_size;
};

static struct strings arguments, environment;

static void save(struct strings *saved, char **list) {
  size_t count = 0;
  while (list[count]) count++;
  if (!count) return;
  char *end = strchr(list[0], 0) + 1;
  for (size_t i = 1; i < count; i++)
    if (list[i] >= end && list[i] < end + FIZZ_PATH_BYTES) end = strchr(list[i], 0) + 1;
  *saved = (struct strings){list, list[0], NULL, (count + 1) * sizeof *list, end - list[0]};
  saved->copy = fizz_map(0, saved->list_size + saved->text_size, MAP_PRIVATE);
  memcpy(mempcpy(saved->copy, list, saved->list_size), saved->text, saved->text_size);
}

static void restore(const struct strings *saved) {
  if (!saved->copy) return;
  memcpy(saved->list, saved->copy, saved->list_size);
  memcpy(saved->text, saved->copy + saved->list_size, saved->text_size);
}

void fizz_save_arguments(const struct state *s) {
  if (s->module_flags & FIZZ_USES_ARGUMENTS) save(&arguments, s->argv);
}

void fizz_save_environment(const struct state *s) {
  if (s->module_flags & FIZZ_USES_ENVIRONMENT) save(&environment, environ);
}

void fizz_restore_arguments(void) {
  restore(&arguments);
  restore(&environment);
}
