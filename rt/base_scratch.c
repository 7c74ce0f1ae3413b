// The folder in which the program runs.
#include <dirent.h>
#include <limits.h>
#include <string.h>

#include "runtime.h"

enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW };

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

static void empty(int folder, const struct state *spare_staged, const char *spared);

void fizz_remove_entry(int folder, const char *name) {
  if (!sys_unlinkat(folder, name, 0)) return;
  syscall(SYS_fchmod, folder, S_IRWXU);
  if (!sys_unlinkat(folder, name, 0)) return;
  syscall(SYS_fchmodat, folder, name, S_IRWXU);  // no link, or it would be gone
  int inner = sys_openat(folder, name, FOLDER_FLAGS, 0);
  if (inner < 0) return;
  empty(inner, NULL, "");
  sys_close(inner);
  sys_unlinkat(folder, name, AT_REMOVEDIR);
}

// Without opendir, which would use the program's heap.
static void empty(int folder, const struct state *spare_staged, const char *spared) {
  _Alignas(struct dirent64) char entries[1024];
  for (ssize_t size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen) {
      const char *name = at + offsetof(struct dirent64, d_name);
      if (!strcmp(name, ".") || !strcmp(name, "..") || !strcmp(name, spared)) continue;
      if (!spare_staged || !fizz_is_staged(spare_staged, name)) fizz_remove_entry(folder, name);
    }
  }
}

void fizz_renew_scratch(const struct state *s, bool spare_input) {
  sys_lseek(SCRATCH_FD, 0, SEEK_SET);
  empty(SCRATCH_FD, s, spare_input ? FIZZ_INPUT_NAME : "");
  fizz_renew_staged(s);
}

void fizz_remove_scratch(const char *path) {
  syscall(SYS_chmod, path, S_IRWXU);
  empty(sys_open(path, FOLDER_FLAGS), NULL, "");
  sys_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}
