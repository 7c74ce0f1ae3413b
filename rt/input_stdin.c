// Input on standard input.
#include <stdio.h>
#include <stdio_ext.h>

#include "input.h"

extern FILE _IO_2_1_stdin_;

static void open_stdin(struct state *s) {
  fizz_open_input(s, sys_memfd_create("input"));
  sys_dup3(INPUT_FD, STDIN_FILENO, 0);
}

// The stream is all that a program which only computes changes in the C library.
static void renew_stream(void) {
  stdin = &_IO_2_1_stdin_;
  __fpurge(stdin);
  clearerr_unlocked(stdin);
  stdin->_offset = -1;  // unknown, as in a new stream
}

static void deliver(struct state *s) {
  if (!s->setup.opens)
    renew_stream();
  else if (!s->files_are_fresh)
    fizz_renew_scratch(s);
  fizz_write_input(s, UINT32_MAX);  // a run can write to its standard input
  sys_lseek(INPUT_FD, 0, SEEK_SET);
}

static bool is_unread(const struct state *s) { return fizz_input_unread(s, INPUT_FD, ""); }

const struct input_kind fizz_input_stdin = {
    .untyped = true,
    .open = open_stdin,
    .deliver = deliver,
    .is_unread = is_unread,
};
