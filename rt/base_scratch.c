// The folder in which the program runs.
#include <limits.h>
#include <string.h>

#include "base.h"

const char *fizz_home;

static void check(bool done) {
  if (!done) fizz_fail("fizz runtime: cannot make a scratch folder; set TMPDIR to a writable one");
}

// The working folder lies deep enough for the copies that arguments name with "..".
void fizz_enter_scratch(const struct state *s, const char *path) {
  char *home = fizz_map(0, PATH_MAX, MAP_PRIVATE);
  if (syscall(SYS_getcwd, home, (size_t)PATH_MAX) > 0) fizz_home = home;
  fizz_move_descriptor(sys_open(".", O_PATH), HOME_FD);
  for (uint32_t level = 0; level <= s->setup.depth; level++) {
    const char *name = level ? FIZZ_NESTED_NAME : path;
    check(!sys_mkdirat(AT_FDCWD, name) && !syscall(SYS_chdir, name));
  }
  fizz_move_descriptor(sys_open(".", FOLDER_FLAGS), SCRATCH_FD);
  fizz_stage_files(s);
  if (*s->region->folder && syscall(SYS_chdir, s->region->folder)) fizz_fail(s->region->folder);
}

// Removes what a run has left in the folder, and puts back the copies that it has changed.
void fizz_renew_scratch(const struct state *s) {
  sys_lseek(SCRATCH_FD, 0, SEEK_SET);
  fizz_empty_folder(SCRATCH_FD, fizz_is_staged, s);
  fizz_renew_staged(s);
}

static bool found_file;

static bool notes_file(const struct state *s, const char *name) {
  found_file |= !fizz_is_staged(s, name);
  return true;
}

// Whether the folder has more than the copies that arguments name. The walk spares every entry.
bool fizz_scratch_has_files(const struct state *s) {
  found_file = false;
  sys_lseek(SCRATCH_FD, 0, SEEK_SET);
  fizz_empty_folder(SCRATCH_FD, notes_file, s);
  return found_file;
}
