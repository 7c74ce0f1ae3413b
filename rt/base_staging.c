// Copies the files that the program's arguments name into its working folder. There the arguments
// lead to them as they were typed, and no write reaches the user's own.
#include <string.h>

#include "base.h"

enum { COPIED_AT_ONCE = 1 << 30 };

#define FOR_EACH_STAGED(entry, s) \
  for (const char *(entry) = (s)->region->staged; *(entry); (entry) += strlen(entry) + 1)

// A copy has its original's time of change, until the program writes to it.
static bool is_unchanged(const char *path, const struct stat64 *original) {
  struct stat64 copy;
  return !sys_fstatat(SCRATCH_FD, path, &copy, AT_SYMLINK_NOFOLLOW) &&
         copy.st_size == original->st_size && copy.st_mtim.tv_sec == original->st_mtim.tv_sec &&
         copy.st_mtim.tv_nsec == original->st_mtim.tv_nsec;
}

// A file that has gone since the server listed it is left out.
static void copy_file(const char *path) {
  struct stat64 original;
  if (sys_fstatat(HOME_FD, path, &original, 0) || is_unchanged(path, &original)) return;
  int from = sys_openat(HOME_FD, path, O_RDONLY, 0);
  if (from < 0) return;
  sys_unlinkat(SCRATCH_FD, path, 0);
  int to = sys_openat(SCRATCH_FD, path, O_WRONLY | O_CREAT | O_EXCL, original.st_mode & S_IRWXU);
  ssize_t copied = to < 0 ? 0 : 1;
  while (copied > 0) copied = sys_sendfile(to, from, COPIED_AT_ONCE);
  if (copied < 0) fizz_fail("fizz runtime: cannot copy an argument's file; check TMPDIR's disk");
  sys_futimens(to, (struct timespec[2]){original.st_atim, original.st_mtim});
  sys_close(from);
  sys_close(to);
}

// A folder's time of change stays at zero until the program adds or removes an entry.
static void mark_unchanged(const char *folder) {
  syscall(SYS_utimensat, SCRATCH_FD, folder, (struct timespec[2]){{0}, {0}}, 0);
}

static bool has_changed(const char *folder) {
  struct stat64 status;
  return sys_fstatat(SCRATCH_FD, folder, &status, AT_SYMLINK_NOFOLLOW) || status.st_mtime;
}

void fizz_stage_files(const struct state *s) {
  FOR_EACH_STAGED(entry, s) {
    if (*entry == FIZZ_STAGED_FOLDER) sys_mkdirat(SCRATCH_FD, entry + 1);
    if (*entry == FIZZ_STAGED_FILE) copy_file(entry + 1);
  }
  FOR_EACH_STAGED(entry, s) {
    if (*entry == FIZZ_STAGED_FOLDER) mark_unchanged(entry + 1);
  }
}

// Puts back what the arguments name, if a run has changed it. What lies deeper is not looked at.
void fizz_renew_staged(const struct state *s) {
  bool emptied = false;
  FOR_EACH_STAGED(entry, s) {
    if (*entry == FIZZ_STAGED_CONTENTS) break;
    if (*entry != FIZZ_STAGED_FOLDER || !has_changed(entry + 1)) continue;
    fizz_remove_entry(SCRATCH_FD, entry + 1);
    emptied = true;
  }
  if (emptied) fizz_stage_files(s);
  FOR_EACH_STAGED(entry, s) {
    if (*entry == FIZZ_STAGED_CONTENTS) break;
    if (*entry == FIZZ_STAGED_FILE) copy_file(entry + 1);
  }
  FOR_EACH_STAGED(entry, s) {
    if (*entry == FIZZ_STAGED_CONTENTS) break;
    if (*entry == FIZZ_STAGED_FOLDER) mark_unchanged(entry + 1);
  }
}

bool fizz_is_staged(const struct state *s, const char *name) {
  FOR_EACH_STAGED(entry, s) {
    if (!strcmp(entry + 1, name)) return true;
  }
  return false;
}
