// The main of a harness that runs on its own. The linker takes it only if the program has none.
#define _FILE_OFFSET_BITS 64
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input.h"

// Tells the rest of the runtime that this file was linked.
const bool fizz_provides_main = true;

// Makes a program with neither a main nor a harness fail to link.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
__attribute__((used)) static int (*const required)(const uint8_t *,
                                                   size_t) = LLVMFuzzerTestOneInput;

static _Noreturn void cannot_read(const char *name) {
  perror(name);
  exit(1);
}

static void run_descriptor(int fd, const char *name) {
  uint8_t *data = NULL;
  size_t size = 0, room = 0;
  for (ssize_t got = 1; got; size += got) {
    if (size == room && !(data = realloc(data, room = 2 * room + PAGE))) cannot_read(name);
    if ((got = sys_read(fd, data + size, room - size)) < 0) cannot_read(name);
  }
  fizz_call_harness(data, size);
  free(data);
}

static int run_file(const char *path, const struct stat *status, int kind) {
  if (kind == FTW_D) return 0;
  int fd = sys_open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) cannot_read(path);
  (void)fprintf(stderr, "Running: %s\n", path);
  run_descriptor(fd, path);
  return (int)sys_close(fd);
}

__attribute__((weak)) int main(int argc, char **argv) {
  enum { OPEN_FOLDERS = 16 };
  fizz_leave_program();
  fizz_initialize_harness(&argc, &argv);
  bool named = false;
  for (int i = 1; i < argc; i++) {
    if (argv[i][0] == '-') continue;  // one of libFuzzer's flags
    named = true;
    if (ftw(argv[i], run_file, OPEN_FOLDERS)) cannot_read(argv[i]);
  }
  if (!named) run_descriptor(STDIN_FILENO, "standard input");
  fizz_enter_program(0);
  return 0;
}
