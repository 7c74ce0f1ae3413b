// Input in the file that @@ stands for among the program's arguments.
//
// A contained program gets a link to a file in memory, which is quick. Any other may rename or
// remove its input, or refuse a link, so it gets a new plain file for each run.
#include "input.h"

#define SPELLED(x) #x
#define PATH_OF(fd) "/proc/self/fd/" SPELLED(fd)

static int create_plain_file(const struct state *s) {
  return sys_openat(SCRATCH_FD, s->region->input_name, O_RDWR | O_CREAT | O_EXCL, 0600);
}

static void open_file(struct state *s) {
  if (!s->reset.contained) {
    fizz_open_input(s, create_plain_file(s));
    return;
  }
  fizz_open_input(s, sys_memfd_create("input"));
  fizz_check_input(!syscall(SYS_symlinkat, PATH_OF(INPUT_FD), SCRATCH_FD, s->region->input_name));
}

static void deliver(struct state *s) {
  if (!s->reset.contained) {
    fizz_renew_scratch(s, false);
    fizz_move_descriptor(create_plain_file(s), INPUT_FD);
  } else if (s->setup.opens) {
    fizz_renew_scratch(s, true);
  }
  fizz_write_input(s);
}

const struct input_kind fizz_input_file = {
    .untyped = true,
    .uses_streams = true,
    .open = open_file,
    .deliver = deliver,
    .is_unread = fizz_input_unread,
};
