// The file behind standard input or @@. It is real, so that every way of reading it works.
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime.h"

void fizz_open_input(struct state *s) {
  int fd = memfd_create("input", 0);
  if (fd < 0 || dup2(fd, FIZZ_INPUT_FD) < 0) fizz_fail("fizz runtime: cannot make the input file");
  if (s->setup.source == FIZZ_STDIN) dup2(fd, STDIN_FILENO);
  close(fd);
}

// In-process, asking for every run would take as long as a run.
static bool asks_if_read(const struct state *s) {
  return !s->setup.in_process || s->batch.mode == FIZZ_TRACE || s->batch.all_hits;
}

void fizz_write_input(struct state *s) {
  ssize_t size = s->run.input_size;
  if (pwrite(FIZZ_INPUT_FD, s->run.input, size, 0) != size || ftruncate(FIZZ_INPUT_FD, size))
    fizz_fail("fizz runtime: cannot write the input file");
  if (s->setup.source == FIZZ_STDIN) lseek(FIZZ_INPUT_FD, 0, SEEK_SET);
  if (asks_if_read(s)) futimens(FIZZ_INPUT_FD, (struct timespec[2]){{0}, {0}});
}

// Any read or mapping, through any descriptor, sets the time of access.
bool fizz_input_unread(const struct state *s) {
  struct stat64 status;
  return asks_if_read(s) && !fstat64(FIZZ_INPUT_FD, &status) && !status.st_atime;
}
