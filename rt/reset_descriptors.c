// Closes the descriptors that a run has opened, and puts back those that it has closed or replaced.
#include <dirent.h>
#include <stdlib.h>

#include "reset.h"
#include "snapshot.h"

static bool add_descriptor(struct snapshot *shot, int number) {
  if (shot->descriptor_count == MOST_DESCRIPTORS) return false;
  int flags = syscall(SYS_FCNTL, number, F_GETFD) & FD_CLOEXEC ? O_CLOEXEC : 0;
  shot->descriptors[shot->descriptor_count++] = (struct descriptor){number, flags};
  return true;
}

// The kernel lists them in order.
bool fizz_list_descriptors(struct snapshot *shot) {
  _Alignas(struct dirent64) char entries[1024];
  int folder = sys_open("/proc/self/fd", FOLDER_FLAGS);
  bool fits = true;
  ssize_t size;
  while ((size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
    for (char *at = entries; at < entries + size; at += ((struct dirent64 *)at)->d_reclen) {
      const char *name = at + offsetof(struct dirent64, d_name);
      int number = (int)strtoull(name, NULL, 10);
      if (*name != '.' && number != folder) fits &= add_descriptor(shot, number);
    }
  }
  sys_close(folder);
  return fits && !size;
}

// The first stretch of numbers that were all free, which a run's descriptors get first.
struct range fizz_free_descriptors(const struct snapshot *shot) {
  uint32_t count = 0;
  while (count + 1 < shot->descriptor_count && shot->descriptors[count].number == (int)count)
    count++;
  return (struct range){count, shot->descriptors[count].number};
}

// Makes a call that closes, replaces or changes the descriptor with that number.
long fizz_change_descriptor(struct snapshot *shot, const struct call *call, int number) {
  if (number >= INPUT_FD && number < FIRST_FREE_FD) return REFUSED;
  for (uint32_t i = 0; i < shot->descriptor_count; i++) {
    struct descriptor *old = &shot->descriptors[i];
    if (old->backup && old->backup == number) return REFUSED;
    if (old->number != number || old->backup) continue;
    long backup = KERNEL(SYS_FCNTL, number, F_DUPFD, FIRST_FREE_FD);
    if (backup < 0) return REFUSED;
    old->backup = (int)backup;
  }
  return perform(call);
}

// Returns false if only a new worker will do. The backups are closed with the rest.
bool fizz_restore_descriptors(struct snapshot *shot) {
  struct descriptor *end = shot->descriptors + shot->descriptor_count;
  for (struct descriptor *old = shot->descriptors; old < end; old++) {
    if (old->backup && KERNEL(SYS_dup3, old->backup, old->number, old->flags) < 0) return false;
    old->backup = 0;
  }
  int first = 0;
  for (const struct descriptor *old = shot->descriptors; old < end; first = old++->number + 1)
    if (first < old->number && KERNEL(SYS_close_range, first, old->number - 1)) return false;
  return !KERNEL(SYS_close_range, first, INT_MAX);
}
