// Input on standard input.
#include "input.h"

static void connect_stdin(struct state *s) { sys_dup3(INPUT_FD, STDIN_FILENO, 0); }

static void open_stdin(struct state *s) {
  fizz_open_input(s, sys_memfd_create("input"));
  connect_stdin(s);
}

static void deliver(struct state *s) {
  if (s->setup.opens) fizz_renew_scratch(s, false);
  fizz_write_input(s);
  sys_lseek(INPUT_FD, 0, SEEK_SET);
}

const struct input_kind fizz_input_stdin = {
    .untyped = true,
    .uses_streams = true,
    .open = open_stdin,
    .deliver = deliver,
    .reopen = connect_stdin,
    .is_unread = fizz_input_unread,
};
