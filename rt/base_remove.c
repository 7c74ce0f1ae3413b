// Removes files and folders, whatever permissions the program has given them.
#include <dirent.h>
#include <string.h>

#include "base.h"

void fizz_remove_entry(int folder, const char *name) {
  if (!sys_unlinkat(folder, name, 0)) return;
  syscall(SYS_fchmod, folder, S_IRWXU);
  if (!sys_unlinkat(folder, name, 0)) return;
  syscall(SYS_fchmodat, folder, name, S_IRWXU);  // this follows links, but a link is gone by now
  int inner = sys_openat(folder, name, FOLDER_FLAGS, 0);
  if (inner < 0) return;
  fizz_empty_folder(inner, NULL, NULL);
  sys_close(inner);
  sys_unlinkat(folder, name, AT_REMOVEDIR);
}

// Leaves the entries that `spares` accepts, unless that is NULL. It avoids opendir, which would use
// the program's heap.
void fizz_empty_folder(int folder, name_filter *spares, const struct state *s) {
  _Alignas(struct dirent64) char entries[1024];
  for (ssize_t size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen) {
      const char *name = at + offsetof(struct dirent64, d_name);
      if (!strcmp(name, ".") || !strcmp(name, "..")) continue;
      if (!spares || !spares(s, name)) fizz_remove_entry(folder, name);
    }
  }
}

void fizz_remove_folder(const char *path) {
  syscall(SYS_chmod, path, S_IRWXU);
  fizz_empty_folder(sys_open(path, FOLDER_FLAGS), NULL, NULL);
  sys_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}
