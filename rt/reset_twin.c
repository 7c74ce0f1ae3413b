// The twin is a fork of the worker that never runs the program, and so keeps every page as it was.
// It sends a page when the worker first needs it, so that a snapshot copies nothing in advance.
#include <sys/prctl.h>
#include <sys/socket.h>

#include "reset.h"
#include "snapshot.h"

static bool transfer(long call, int fd, const void *bytes, long size) {
  for (long at = 0, done; at < size; at += done) {
    done = KERNEL(call, fd, (long)bytes + at, size - at);
    if (done <= 0) return false;
  }
  return true;
}

// It writes only to the runtime's frames.
static _Noreturn void serve_pages(int fd) {
  uint64_t all_signals = UINT64_MAX;
  KERNEL(SYS_rt_sigprocmask, SIG_SETMASK, (long)&all_signals, 0, sizeof all_signals);
  KERNEL(SYS_close, TWIN_FD);  // so that it ends with the worker
  uintptr_t page;
  while (transfer(SYS_read, fd, &page, sizeof page) && transfer(SYS_write, fd, (void *)page, PAGE))
    continue;
  sys_exit(0);
}

// This is the moment of the snapshot. The bare system call runs no handler of pthread_atfork, and
// makes a child that sends no signal and that the program's wait does not see.
bool fizz_start_twin(void) {
  int ends[2];
  if (syscall(SYS_socketpair, AF_UNIX, SOCK_STREAM, 0, ends)) return false;
  fizz_move_descriptor(ends[0], TWIN_FD);
  long twin = KERNEL(SYS_clone, 0);
  if (!twin) serve_pages(ends[1]);
  KERNEL(SYS_close, ends[1]);
  return twin > 0;
}

// The twin sends these pages in order.
bool fizz_ask_twin(const uintptr_t *pages, uint32_t count) {
  return transfer(SYS_write, TWIN_FD, pages, (long)(count * sizeof *pages));
}

bool fizz_read_from_twin(void *to) { return transfer(SYS_read, TWIN_FD, to, PAGE); }
