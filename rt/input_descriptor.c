// The file behind standard input or @@. It is real, so that every way of reading it works.
#include "runtime.h"

#define SPELLED(x) #x
#define PATH_OF(fd) "/proc/self/fd/" SPELLED(fd)

static void check(bool done) {
  if (!done) fizz_fail("fizz runtime: cannot write the input file");
}

// A program that may rename or remove its input, or refuse a link, gets a plain file for each run.
static bool on_disk(const struct state *s) {
  return s->setup.source == FIZZ_FILE && !s->setup.resettable;
}

static void create(const struct state *s) {
  int fd = on_disk(s) ? sys_openat(SCRATCH_FD, FIZZ_INPUT_NAME, O_RDWR | O_CREAT | O_EXCL, 0600)
                      : sys_memfd_create(FIZZ_INPUT_NAME);
  fizz_move_descriptor(fd, INPUT_FD);
}

static void forget_access(void) {
  sys_futimens(INPUT_FD, (struct timespec[2]){{0}, {0, UTIME_OMIT}});
}

// Any read or mapping, through any descriptor, sets the time of access.
static bool accessed(void) {
  struct stat64 status;
  return sys_fstatat(INPUT_FD, "", &status, AT_EMPTY_PATH) || status.st_atime;
}

void fizz_open_input(struct state *s) {
  char byte = 0;
  create(s);
  check(sys_write_at_start(INPUT_FD, &byte, 1) == 1);
  forget_access();
  s->sees_access = sys_read_from_start(INPUT_FD, &byte, 1) == 1 && accessed();
  if (s->setup.source == FIZZ_STDIN)
    sys_dup3(INPUT_FD, STDIN_FILENO, 0);
  else if (!on_disk(s))
    check(!syscall(SYS_symlinkat, PATH_OF(INPUT_FD), SCRATCH_FD, FIZZ_INPUT_NAME));
}

// In-process, asking for every run would take as long as a run.
static bool asks_if_read(const struct state *s) {
  return s->sees_access &&
         (!s->setup.in_process || s->batch.mode == FIZZ_TRACE || s->batch.all_hits);
}

void fizz_write_input(struct state *s) {
  if (s->setup.opens || on_disk(s))
    fizz_renew_scratch(s, s->setup.source == FIZZ_FILE && !on_disk(s));
  if (on_disk(s)) create(s);
  ssize_t size = s->run.input_size;
  check(sys_write_at_start(INPUT_FD, s->run.input, size) == size && !sys_ftruncate(INPUT_FD, size));
  if (s->setup.source == FIZZ_STDIN) sys_lseek(INPUT_FD, 0, SEEK_SET);
  if (asks_if_read(s)) forget_access();
}

bool fizz_input_unread(const struct state *s) { return asks_if_read(s) && !accessed(); }
