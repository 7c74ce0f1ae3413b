// Input in the file that @@ stands for among the program's arguments.
//
// A program may rename or remove its input, or refuse a link. So each run gets a new plain file,
// unless the last run is known to have changed no file.
#include "input.h"

static int create_file(const struct state *s) {
  return sys_openat(SCRATCH_FD, s->region->input_name, O_RDWR | O_CREAT | O_EXCL, 0600);
}

static void open_file(struct state *s) { fizz_open_input(s, create_file(s)); }

static void deliver(struct state *s) {
  if (!s->files_are_fresh) {
    fizz_renew_scratch(s);
    fizz_move_descriptor(create_file(s), INPUT_FD);
    s->file_size = 0;
  }
  fizz_write_input(s, s->file_size);
}

// By its name, since the supervisor has no descriptor of a file that a worker has made.
static bool is_unread(const struct state *s) {
  return fizz_input_unread(s, SCRATCH_FD, s->region->input_name);
}

const struct input_kind fizz_input_file = {
    .untyped = true,
    .open = open_file,
    .deliver = deliver,
    .is_unread = is_unread,
};
