// Puts back the arguments of a program that reads its input, which may cut or reorder them.
#include <string.h>
#include <sys/mman.h>

#include "runtime.h"

// The kernel lays the strings end to end.
static struct {
  char **list, *text, *copy;
  uint32_t list_size, text_size;
} saved;

void fizz_note_arguments(int argc, char **argv) {
  saved.list = argv;
  saved.list_size = (argc + 1) * sizeof *argv;
  saved.text = argv[0];
  saved.text_size = strchr(argv[argc - 1], 0) + 1 - argv[0];
  saved.copy = fizz_map(0, saved.list_size + saved.text_size, MAP_PRIVATE);
  memcpy(mempcpy(saved.copy, saved.list, saved.list_size), saved.text, saved.text_size);
}

void fizz_restore_arguments(void) {
  memcpy(saved.list, saved.copy, saved.list_size);
  memcpy(saved.text, saved.copy + saved.list_size, saved.text_size);
}
