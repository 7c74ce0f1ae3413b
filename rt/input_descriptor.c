// The file at INPUT_FD, which holds the input of a program that reads standard input or @@. It is a
// real file, so that every way of reading it works.
#include "input.h"

void fizz_check_input(bool done) {
  if (!done) fizz_fail("fizz runtime: cannot write the input file");
}

static void forget_access(void) {
  sys_futimens(INPUT_FD, (struct timespec[2]){{0}, {0, UTIME_OMIT}});
}

// Any read or mapping, through any descriptor, sets the time of access.
static bool accessed(int folder, const char *name) {
  struct stat64 status;
  return sys_fstatat(folder, name, &status, AT_EMPTY_PATH) || status.st_atime;
}

// Makes `fd` the input file, and tests whether its file system records reads.
void fizz_open_input(struct state *s, int fd) {
  char byte = 0;
  fizz_move_descriptor(fd, INPUT_FD);
  fizz_check_input(sys_write_at_start(INPUT_FD, &byte, 1) == 1);
  forget_access();
  s->sees_access = sys_read_from_start(INPUT_FD, &byte, 1) == 1 && accessed(INPUT_FD, "");
}

// In a worker that runs many inputs the check takes as long as a run, so most runs go without it.
static bool checks_access(const struct state *s) {
  return s->sees_access &&
         (!s->reset.reuses_worker || s->batch.mode == FIZZ_TRACE || s->batch.all_hits);
}

// Cutting a file on disk takes as long as a short run, so it is done only if the file may be
// longer.
void fizz_write_input(struct state *s, uint32_t old_size) {
  ssize_t size = s->run.input_size;
  fizz_check_input(sys_write_at_start(INPUT_FD, s->run.input, size) == size);
  if (s->run.input_size < old_size) fizz_check_input(!sys_ftruncate(INPUT_FD, size));
  s->file_size = size;
  if (checks_access(s)) forget_access();
}

// The file has that name in the folder, or is `folder` itself if the name is empty.
bool fizz_input_unread(const struct state *s, int folder, const char *name) {
  return checks_access(s) && !accessed(folder, name);
}
