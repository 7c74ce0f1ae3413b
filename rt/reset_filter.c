// The seccomp filter of a snapshot's worker. It passes the system calls that leave nothing to undo,
// or only a new descriptor. The kernel turns every other call into a signal; see reset_calls.c.
#include <errno.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>

#include "reset.h"
#include "snapshot.h"

#ifdef __x86_64__
#define OWN_HARMLESS SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getgroups, SYS_select
#define OWN_ON_DESCRIPTOR SYS_fadvise64
#else
#define OWN_HARMLESS                                                                         \
  SYS_getuid32, SYS_geteuid32, SYS_getgid32, SYS_getegid32, SYS_getgroups32, SYS__newselect, \
      SYS_stat64, SYS_lstat64, SYS_fstat64, SYS_statfs64, SYS_fstatfs64, SYS_ugetrlimit,     \
      SYS_sigreturn, SYS_clock_gettime64, SYS_clock_nanosleep_time64, SYS_futex_time64,      \
      SYS_waitpid
#define OWN_ON_DESCRIPTOR SYS_fadvise64_64, SYS__llseek, SYS_ftruncate64, SYS_sendfile64
#endif

// Harmless unless the first argument is one of the runtime's descriptors.
static const uint16_t on_descriptor[] = {
    SYS_read,      SYS_write,     SYS_lseek,     SYS_pread64,  SYS_pwrite64,
    SYS_readv,     SYS_writev,    SYS_dup,       SYS_fsync,    SYS_getdents64,
    SYS_ftruncate, SYS_fdatasync, SYS_fallocate, SYS_sendfile, OWN_ON_DESCRIPTOR};

// A worker has no child but its twin, which a wait does not see.
// clang-format off
static const uint16_t harmless[] = {
    SYS_FSTATAT, SYS_fstat, SYS_stat, SYS_lstat, SYS_statx, SYS_statfs, SYS_fstatfs, SYS_access,
    SYS_faccessat, SYS_faccessat2, SYS_readlink, SYS_readlinkat, SYS_getcwd, SYS_getxattr,
    SYS_lgetxattr, SYS_fgetxattr, SYS_pipe, SYS_pipe2, SYS_memfd_create, SYS_poll, SYS_ppoll,
    SYS_pselect6, SYS_rt_sigreturn, SYS_rt_sigprocmask, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_pause, SYS_restart_syscall, SYS_futex, SYS_sched_yield, SYS_nanosleep,
    SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday, SYS_time, SYS_times,
    SYS_getitimer, SYS_getrandom, SYS_getpid, SYS_gettid, SYS_getppid, SYS_getpgrp, SYS_uname,
    SYS_sysinfo, SYS_getrusage, SYS_getrlimit, SYS_sched_getaffinity, SYS_getcpu, SYS_mincore,
    SYS_msync, SYS_wait4, OWN_HARMLESS};
// clang-format on

// A call is harmless if these bits of one argument lie in a range, which may wrap around.
struct rule {
  uint32_t call, argument, bits, least, most;
};

enum { WRITING = O_ACCMODE | O_CREAT | O_TRUNC };

// Only the low half of an argument is looked at.
static void add_rule(struct filter *filter, struct rule rule) {
  fizz_skip_unless(filter, BPF_JEQ, rule.call, 6);
  fizz_load_field(filter, offsetof(struct seccomp_data, args) + rule.argument * sizeof(uint64_t));
  fizz_emit(filter, BPF_ALU | BPF_AND, rule.bits);
  fizz_emit(filter, BPF_ALU | BPF_SUB, rule.least);
  fizz_skip_unless(filter, BPF_JGT, rule.most - rule.least, 1);
  fizz_emit(filter, BPF_RET, SECCOMP_RET_TRAP);
  fizz_emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
}

bool fizz_can_filter(void) {
  uint32_t action = SECCOMP_RET_KILL_PROCESS;
  return !syscall(SYS_seccomp, SECCOMP_GET_ACTION_AVAIL, 0, &action);
}

// From now on and for good, also in any child.
bool fizz_filter_calls(const struct state *s, const struct snapshot *shot) {
  const struct range unused = fizz_free_descriptors(shot);
  const uint32_t all = UINT32_MAX;
  const struct rule rules[] = {
      {SYS_openat, 2, WRITING, 0, 0},
      {SYS_open, 1, WRITING, 0, 0},
      {SYS_close, 0, all, unused.start, unused.end - 1},
      {SYS_flock, 0, all, unused.start, unused.end - 1},
      {SYS_FCNTL, 0, all, unused.start, unused.end - 1},
      {SYS_ioctl, 1, all, TCGETS, TCGETS},
      // These only ask, or signal the worker itself.
      {SYS_sigaltstack, 0, all, 0, 0},
      {SYS_prlimit64, 2, all, 0, 0},
      {SYS_kill, 0, all, s->worker, s->worker},
      {SYS_tgkill, 0, all, s->worker, s->worker},
  };
  _Static_assert(
      7 * (COUNT(rules) + COUNT(on_descriptor)) + 2 * COUNT(harmless) + 16 < MOST_INSTRUCTIONS,
      "the filter must fit");
  struct filter filter;
  filter.size = 0;
  fizz_pass_runtime(&filter);
  fizz_refuse_other_architectures(&filter);
  fizz_load_field(&filter, offsetof(struct seccomp_data, nr));
  for (size_t i = 0; i < COUNT(on_descriptor); i++)
    add_rule(&filter, (struct rule){on_descriptor[i], 0, all, FIRST_FREE_FD, INPUT_FD - 1});
  for (size_t i = 0; i < COUNT(rules); i++) add_rule(&filter, rules[i]);
  for (size_t i = 0; i < COUNT(harmless); i++) {
    fizz_skip_unless(&filter, BPF_JEQ, harmless[i], 1);
    fizz_emit(&filter, BPF_RET, SECCOMP_RET_ALLOW);
  }
  fizz_emit(&filter, BPF_RET, SECCOMP_RET_TRAP);
  return fizz_install_filter(&filter);
}
