// Input on standard input.
#include "input.h"

static void open_stdin(struct state *s) {
  fizz_open_input(s, sys_memfd_create("input"));
  sys_dup3(INPUT_FD, STDIN_FILENO, 0);
}

static void deliver(struct state *s) {
  if (!s->files_are_fresh) fizz_renew_scratch(s);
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
