// A harness that fizz did not start. It runs its files once, or has fizz act on libFuzzer's flags.
#define _FILE_OFFSET_BITS 64
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "input.h"

static void run_descriptor(int fd, const char *name) {
  size_t size;
  uint8_t *data = fizz_read_all(fd, name, &size);
  fizz_call_harness(data, size);
  free(data);
}

static int run_file(const char *path, const struct stat *status, int kind) {
  if (kind == FTW_D) return 0;
  int fd = sys_open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) fizz_cannot_read(path);
  (void)fprintf(stderr, "Running: %s\n", path);
  run_descriptor(fd, path);
  return (int)sys_close(fd);
}

// libFuzzer leaves the flags with two dashes to the harness.
static bool has_flag(int argc, char **argv) {
  for (int i = 1; i < argc; i++)
    if (argv[i][0] == '-' && argv[i][1] && argv[i][1] != '-') return true;
  return false;
}

static bool is_folder(const char *path) {
  struct stat64 status;
  return !sys_fstatat(AT_FDCWD, path, &status, 0) && S_ISDIR(status.st_mode);
}

static void run_arguments(int argc, char **argv) {
  enum { OPEN_FOLDERS = 16 };
  const char *first = NULL;
  bool only_folders = true;
  for (int i = 1; i < argc; i++) {
    if (argv[i][0] == '-') continue;
    if (!first) first = argv[i];
    only_folders &= is_folder(argv[i]);
    if (ftw(argv[i], run_file, OPEN_FOLDERS)) fizz_cannot_read(argv[i]);
  }
  if (!first && isatty(STDIN_FILENO))
    (void)fprintf(stderr, "Reading one input from the terminal. To fuzz, run: %s -runs=-1\n",
                  argv[0]);
  if (!first) run_descriptor(STDIN_FILENO, "standard input");
  if (first && only_folders)
    (void)fprintf(stderr,
                  "NOTE: each input ran once, and nothing was fuzzed. To fuzz, add any of "
                  "libFuzzer's flags: %s -max_total_time=60 %s\n",
                  argv[0], first);
}

// As in libFuzzer, LLVMFuzzerInitialize may change the arguments before they are read.
int fizz_run_alone(int *argc, char ***argv) {
  char folder[PATH_MAX] = ".";
  fizz_leave_program();
  syscall(SYS_getcwd, folder, sizeof folder);
  bool had_flag = has_flag(*argc, *argv);
  fizz_initialize_harness(argc, argv);
  if (had_flag && has_flag(*argc, *argv)) fizz_hand_over(folder, *argc, *argv);
  run_arguments(*argc, *argv);
  fizz_enter_program(0);
  return 0;
}
