// Lets a run change files in the scratch folder, which is then renewed before the next run.
//
// A change elsewhere is refused before it is made. Otherwise a run that later had to be repeated
// in a fork would meet what its first attempt had left, such as a lock file.
#include <errno.h>

#include "reset.h"
#include "snapshot.h"

// Which arguments of a call are paths, as a bit for each. With AT, each follows its folder.
enum { FIRST = 1 << 0, SECOND = 1 << 1, FOURTH = 1 << 3, AT = 1 << CALL_ARGUMENTS };

// Returns -1 for a call that does not change files.
static int paths_of(const struct call *call) {
  switch (call->number) {
    case SYS_fchmod:
    case SYS_FCHOWN:
      return 0;
    case SYS_open:
    case SYS_creat:
    case SYS_unlink:
    case SYS_mkdir:
    case SYS_rmdir:
    case SYS_chmod:
    case SYS_truncate:
      return FIRST;
    case SYS_rename:
      return FIRST | SECOND;
    case SYS_utimensat:
      return call->arguments[1] ? AT | SECOND : 0;
    case SYS_openat:
    case SYS_unlinkat:
    case SYS_mkdirat:
    case SYS_fchmodat:
      return AT | SECOND;
    case SYS_renameat:
    case SYS_renameat2:
      return AT | SECOND | FOURTH;
    default:
      return -1;
  }
}

// The run cannot have changed its folder or made a link, since those calls are refused.
static bool stays_in_scratch(const struct state *s, const char *path) {
  if (*s->region->folder || *path == '/') return false;
  for (; *path; path++)
    if (path[0] == '.' && path[1] == '.') return false;
  return true;
}

// Opening /dev/null, or a file without a name, leaves nothing.
static bool leaves_nothing(const struct call *call, const struct stat64 *status) {
  if (call->number != SYS_openat) return false;
  return S_ISCHR(status->st_mode) || (call->arguments[2] & O_TMPFILE) == O_TMPFILE;
}

long fizz_change_files(struct state *s, const struct call *call) {
  // The filter of a confined program would pass the call if the runtime made it.
  if (s->setup.confined && fizz_changes_attributes(call->number)) return -EPERM;
  int paths = paths_of(call);
  if (paths < 0) return REFUSED;
  for (int i = 0; i < CALL_ARGUMENTS; i++) {
    if (!(paths & 1 << i)) continue;
    if (paths & AT && (int)call->arguments[i - 1] != AT_FDCWD) return REFUSED;
    struct stat64 status;
    long failure = KERNEL(SYS_FSTATAT, AT_FDCWD, call->arguments[i], (long)&status);
    if (failure == -EFAULT || failure == -ENAMETOOLONG) return REFUSED;  // it may have no end
    if (!failure && leaves_nothing(call, &status)) return perform(call);
    if (!stays_in_scratch(s, (const char *)call->arguments[i])) return REFUSED;
  }
  s->files_are_fresh = false;
  return perform(call);
}
