// The runtime's own way to the kernel. A program may define read or open, or have the linker wrap
// them, and the runtime must not meet those mocks. Each function fails as its namesake does.
#ifndef FIZZ_SYSTEM_H
#define FIZZ_SYSTEM_H

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifdef __i386__
#define SYS_MMAP SYS_mmap2
#define SYS_FSTATAT SYS_fstatat64
#define SYS_FCNTL SYS_fcntl64
#define SYS_FCHOWN SYS_fchown32
#else
#define SYS_MMAP SYS_mmap
#define SYS_FSTATAT SYS_newfstatat
#define SYS_FCNTL SYS_fcntl
#define SYS_FCHOWN SYS_fchown
#endif

enum { KERNEL_SIGNAL_SET_BYTES = 8, CALL_ARGUMENTS = 6 };

// base_kernel.c
#pragma GCC visibility push(hidden)
long fizz_call_kernel(long number, const long arguments[CALL_ARGUMENTS]);
extern const char fizz_after_kernel[];  // the address after its system call
long fizz_syscall(long number, ...);
#pragma GCC visibility pop
#define syscall(...) fizz_syscall(__VA_ARGS__)

// Whether fizz_call_kernel has returned a negative error number.
static inline int is_error(long result) { return (unsigned long)result > -4096UL; }

// Only the C library can prepare the return from a handler. This is its second name for sigaction.
int __sigaction(int number, const struct sigaction *action, struct sigaction *before);

static inline ssize_t sys_read(int fd, void *to, size_t size) {
  return syscall(SYS_read, fd, to, size);
}
static inline ssize_t sys_write(int fd, const void *from, size_t size) {
  return syscall(SYS_write, fd, from, size);
}
static inline ssize_t sys_read_from_start(int fd, void *to, size_t size) {
  return syscall(SYS_pread64, fd, to, size, 0L, 0L);
}
static inline ssize_t sys_write_at_start(int fd, const void *from, size_t size) {
  return syscall(SYS_pwrite64, fd, from, size, 0L, 0L);
}
static inline ssize_t sys_sendfile(int to, int from, size_t size) {
  return syscall(SYS_sendfile, to, from, NULL, size);
}
static inline long sys_lseek(int fd, long offset, int whence) {
  return syscall(SYS_lseek, fd, offset, whence);
}
static inline long sys_ftruncate(int fd, long size) { return syscall(SYS_ftruncate, fd, size); }
static inline int sys_openat(int folder, const char *path, int flags, mode_t mode) {
  return (int)syscall(SYS_openat, folder, path, flags | O_LARGEFILE, mode);
}
static inline int sys_open(const char *path, int flags) {
  return sys_openat(AT_FDCWD, path, flags, 0);
}
static inline int sys_memfd_create(const char *name) {
  return (int)syscall(SYS_memfd_create, name, 0);
}
static inline long sys_close(int fd) { return syscall(SYS_close, fd); }
static inline long sys_dup3(int from, int to, int flags) {
  return syscall(SYS_dup3, from, to, flags);
}
static inline long sys_poll(struct pollfd *events, unsigned count, int milliseconds) {
  return syscall(SYS_poll, events, count, milliseconds);
}
static inline long sys_fstatat(int folder, const char *path, struct stat64 *status, int flags) {
  return syscall(SYS_FSTATAT, folder, path, status, flags);
}
static inline long sys_futimens(int fd, const struct timespec times[2]) {
  return syscall(SYS_utimensat, fd, NULL, times, 0);
}
static inline long sys_unlinkat(int folder, const char *path, int flags) {
  return syscall(SYS_unlinkat, folder, path, flags);
}
static inline long sys_mkdirat(int folder, const char *path) {
  return syscall(SYS_mkdirat, folder, path, S_IRWXU);
}
static inline long sys_fchdir(int fd) { return syscall(SYS_fchdir, fd); }

static inline void *sys_mmap(void *address, size_t size, int access, int flags, int fd) {
  return (void *)syscall(SYS_MMAP, address, size, (long)access, (long)flags, (long)fd, 0L);
}
static inline long sys_mprotect(void *address, size_t size, long access) {
  return syscall(SYS_mprotect, address, size, access);
}
static inline long sys_drop_pages(void *address, size_t size) {
  return syscall(SYS_madvise, address, size, MADV_DONTNEED);
}
static inline long sys_prlimit(int resource, const struct rlimit64 *limit,
                               struct rlimit64 *before) {
  return syscall(SYS_prlimit64, 0, resource, limit, before);
}

static inline long sys_kill(pid_t process, int number) {
  return syscall(SYS_kill, process, number);
}
static inline pid_t sys_waitpid(pid_t process, int *status, int flags) {
  return (pid_t)syscall(SYS_wait4, process, status, flags, NULL);
}
static inline long sys_waitid(idtype_t kind, pid_t process, int flags) {
  siginfo_t info;
  return syscall(SYS_waitid, kind, process, &info, flags, NULL);
}
static inline long sys_sigprocmask(int how, const sigset_t *set, sigset_t *before) {
  return syscall(SYS_rt_sigprocmask, how, set, before, (size_t)KERNEL_SIGNAL_SET_BYTES);
}
static inline long sys_prctl(int option, long value) {
  return syscall(SYS_prctl, option, value, 0L, 0L, 0L);
}
static inline _Noreturn void sys_exit(int status) {
  for (;;) syscall(SYS_exit_group, status);
}

#endif
