// Puts the streams and descriptors of a program that reads its input back as they were before main.
#include <stdio.h>
#include <stdio_ext.h>

#include "reset.h"

// The head of glibc's list of open streams, the newest first.
FILE *_IO_iter_begin(void);

static FILE *standard[3];

void fizz_save_streams(void) {
  standard[STDIN_FILENO] = stdin;
  standard[STDOUT_FILENO] = stdout;
  standard[STDERR_FILENO] = stderr;
}

static bool is_standard(const FILE *stream, int fd) {
  return stream == standard[fd] && stream->_fileno == fd;
}

static bool standard_descriptors_are_open(void) {
  struct pollfd standard_fds[] = {
      {.fd = STDIN_FILENO}, {.fd = STDOUT_FILENO}, {.fd = STDERR_FILENO}};
  return !sys_poll(standard_fds, 3, 0);  // with no events to wait for, it counts only closed ones
}

// Returns false if only a new process will do.
bool fizz_restore_streams(struct state *s) {
  if (!is_standard(stdin, STDIN_FILENO) || !is_standard(stdout, STDOUT_FILENO) ||
      !is_standard(stderr, STDERR_FILENO))
    return false;
  __fpurge(stdin);
  clearerr_unlocked(stdin);
  stdin->_offset = -1;  // unknown, as in a new stream
  if (!s->setup.opens) return true;
  for (FILE *left; (left = _IO_iter_begin()) != stderr;) (void)fclose(left);
  if (s->input.reopen) s->input.reopen(s);
  return standard_descriptors_are_open() &&
         !syscall(SYS_close_range, STDERR_FILENO + 1, INPUT_FD - 1, 0);
}
