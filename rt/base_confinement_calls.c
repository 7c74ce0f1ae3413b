// The seccomp filter of a confined program. It makes those system calls fail by which a program
// without any power could still change something that Landlock does not guard. A filter cannot read
// a path, so they fail in the scratch folder too.
#include <errno.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "base.h"

// clang-format off
#ifdef __x86_64__
#define OWN_ATTRIBUTE_CALLS
#define OWN_TRUNCATING_CALLS
#define OWN_OUTWARD_CALLS SYS_semop, SYS_semtimedop
#else
#define OWN_ATTRIBUTE_CALLS SYS_chown32, SYS_fchown32, SYS_lchown32, SYS_utimensat_time64
#define OWN_TRUNCATING_CALLS SYS_truncate64
#define OWN_OUTWARD_CALLS SYS_socketcall, SYS_ipc, SYS_semtimedop_time64
#endif

static const uint16_t attribute_calls[] = {
    SYS_chmod, SYS_fchmod, SYS_fchmodat, SYS_chown, SYS_fchown, SYS_lchown, SYS_fchownat, SYS_utime,
    SYS_utimes, SYS_futimesat, SYS_utimensat, SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr,
    SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, OWN_ATTRIBUTE_CALLS};

// These reach the network, other processes or objects of the kernel. Without a socket, no host name
// is looked up either.
static const uint16_t outward_calls[] = {
    SYS_socket, SYS_connect, SYS_bind, SYS_io_uring_setup, SYS_shmget, SYS_shmat, SYS_shmctl,
    SYS_semget, SYS_semctl, SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl, SYS_mq_open,
    SYS_mq_unlink, SYS_add_key, SYS_request_key, SYS_keyctl, SYS_setpriority, SYS_ioprio_set,
    SYS_unshare, SYS_setns, SYS_bpf, OWN_OUTWARD_CALLS};

// These are harmless if their first argument is 0, which stands for the caller.
static const uint16_t process_calls[] = {
    SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam,
    SYS_sched_setattr};

// For the versions of Landlock that do not guard these.
static const uint16_t truncating_calls[] = {SYS_truncate, SYS_openat2, OWN_TRUNCATING_CALLS};
static const uint16_t signalling_calls[] = {SYS_kill, SYS_rt_sigqueueinfo, SYS_pidfd_send_signal};
// clang-format on

// Other requests can set a file's flags, or work a device, through a descriptor for reading.
static const uint32_t harmless_requests[] = {TCGETS,  TIOCGWINSZ, TIOCGPGRP, FIONREAD,
                                             FIONBIO, FIOCLEX,    FIONCLEX};

// Later calls were not looked at, and some of them change attributes. Programs do without them, as
// they must on an older kernel.
enum { LAST_KNOWN_CALL = SYS_landlock_restrict_self };

bool fizz_changes_attributes(long call) {
  for (size_t i = 0; i < COUNT(attribute_calls); i++)
    if (attribute_calls[i] == call) return true;
  return false;
}

static void fail(struct filter *filter, int error) {
  fizz_emit(filter, BPF_RET, SECCOMP_RET_ERRNO | error);
}

static void forbid(struct filter *filter, const uint16_t *calls, size_t count) {
  for (size_t i = 0; i < count; i++) {
    fizz_skip_unless(filter, BPF_JEQ, calls[i], 1);
    fail(filter, EPERM);
  }
}

static void load_argument(struct filter *filter, int argument) {
  fizz_load_field(filter, offsetof(struct seccomp_data, args) + argument * sizeof(uint64_t));
}

// Allows a call only if these bits of an argument have that value.
static void allow_only(struct filter *filter, uint32_t call, int argument, uint32_t bits,
                       uint32_t value) {
  fizz_skip_unless(filter, BPF_JEQ, call, 5);
  load_argument(filter, argument);
  fizz_emit(filter, BPF_ALU | BPF_AND, bits);
  fizz_skip_unless(filter, BPF_JEQ, value, 1);
  fizz_emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
  fail(filter, EPERM);
}

static void limit_requests(struct filter *filter) {
  fizz_skip_unless(filter, BPF_JEQ, SYS_ioctl, 2 * COUNT(harmless_requests) + 2);
  load_argument(filter, 1);
  for (size_t i = 0; i < COUNT(harmless_requests); i++) {
    fizz_skip_unless(filter, BPF_JEQ, harmless_requests[i], 1);
    fizz_emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
  }
  fail(filter, ENOTTY);
}

// Linux also truncates a file that is opened only to be read, or with an access mode of 3.
static void forbid_truncating(struct filter *filter) {
  forbid(filter, truncating_calls, COUNT(truncating_calls));
  const uint32_t opens[][2] = {{SYS_open, 1}, {SYS_openat, 2}};
  for (size_t i = 0; i < COUNT(opens); i++) {
    fizz_skip_unless(filter, BPF_JEQ, opens[i][0], 7);
    load_argument(filter, (int)opens[i][1]);
    fizz_emit(filter, BPF_ALU | BPF_AND, O_TRUNC | O_ACCMODE);
    fizz_skip_unless(filter, BPF_JEQ, O_TRUNC | O_RDONLY, 1);
    fail(filter, EACCES);
    fizz_skip_unless(filter, BPF_JEQ, O_TRUNC | O_ACCMODE, 1);
    fail(filter, EACCES);
    fizz_emit(filter, BPF_RET, SECCOMP_RET_ALLOW);
  }
}

// The runtime's own calls pass, since it sets the times of the files that it copies, and signals
// its workers.
bool fizz_forbid_calls(long landlock_version) {
  enum { SOCKET_TYPE_BITS = 0xf };
  struct filter filter;
  filter.size = 0;
  fizz_pass_runtime(&filter);
  fizz_refuse_other_architectures(&filter);
  fizz_load_field(&filter, offsetof(struct seccomp_data, nr));
  fizz_skip_unless(&filter, BPF_JGT, LAST_KNOWN_CALL, 1);
  fail(&filter, ENOSYS);
  forbid(&filter, attribute_calls, COUNT(attribute_calls));
  forbid(&filter, outward_calls, COUNT(outward_calls));
  for (size_t i = 0; i < COUNT(process_calls); i++)
    allow_only(&filter, process_calls[i], 0, UINT32_MAX, 0);
  // One of a pair of datagram sockets could send to any other.
  allow_only(&filter, SYS_socketpair, 1, SOCKET_TYPE_BITS, SOCK_STREAM);
  limit_requests(&filter);
  if (landlock_version < LANDLOCK_WITH_TRUNCATE) forbid_truncating(&filter);
  if (landlock_version < LANDLOCK_WITH_SIGNALS)
    forbid(&filter, signalling_calls, COUNT(signalling_calls));
  fizz_emit(&filter, BPF_RET, SECCOMP_RET_ALLOW);
  return fizz_install_filter(&filter);
}
