// The folder in which the program runs.
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime.h"

enum { FOLDER_FLAGS = O_RDONLY | O_DIRECTORY | O_NOFOLLOW };

const char *fizz_home;

void fizz_enter_scratch(const char *path) {
  fizz_home = getcwd(fizz_map(0, PATH_MAX, MAP_PRIVATE), PATH_MAX);
  if (mkdir(path, S_IRWXU) || chdir(path))
    fizz_fail("fizz runtime: cannot make a scratch folder; set TMPDIR to a writable one");
  fizz_move_descriptor(open(".", FOLDER_FLAGS), SCRATCH_FD);
}

static void empty(int folder, const char *spared);

static void remove_entry(int folder, const char *name) {
  if (!unlinkat(folder, name, 0)) return;
  fchmod(folder, S_IRWXU);
  if (!unlinkat(folder, name, 0)) return;
  fchmodat(folder, name, S_IRWXU, AT_SYMLINK_NOFOLLOW);
  int inner = openat(folder, name, FOLDER_FLAGS);
  if (inner < 0) return;
  empty(inner, "");
  close(inner);
  unlinkat(folder, name, AT_REMOVEDIR);
}

// Without opendir, which would use the program's heap.
static void empty(int folder, const char *spared) {
  _Alignas(struct dirent64) char entries[1024];
  for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
    for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen) {
      const char *name = at + offsetof(struct dirent64, d_name);
      if (strcmp(name, ".") && strcmp(name, "..") && strcmp(name, spared))
        remove_entry(folder, name);
    }
  }
}

void fizz_empty_scratch(bool spare_input) {
  lseek(SCRATCH_FD, 0, SEEK_SET);
  empty(SCRATCH_FD, spare_input ? FIZZ_INPUT_NAME : "");
}
