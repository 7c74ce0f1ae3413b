// Replays tests on a task whose branches call __bench_hit, each test in a child process.
//
// Descriptor 3 is the shared map: a byte for "cut short", one for the error, then one for each
// goal. Descriptor 4 is a socket that brings a struct request, then the test, and gets one byte
// back when the child has ended. A test is raw bytes, or values in text with a NUL after each.
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "nondet.h"
#include "peer_limits.h"

enum { MAP_FD = 3, SOCKET_FD, CUT_SHORT = 0 };
enum { FULL_PADDING = 4 << 20, FULL_SECONDS = 2 };

static struct request {
  uint32_t size;
  uint8_t is_text;
  uint8_t is_brief;  // with a peer's limits, which reach all that the peer saw
} request;

static unsigned char *map;
static char *test;
static size_t position;

int __real_main(int argc, char **argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void __bench_hit(int slot) { map[slot] = 1; }

static _Noreturn void end_run(void) { _exit(0); }

static void take_bytes(void *value, size_t size) {
  for (size_t i = 0; i < size && position + i < request.size; i++)
    ((char *)value)[i] = test[position + i];
  position += size;
  if (position > request.size + (request.is_brief ? PEER_PADDING : FULL_PADDING)) {
    map[CUT_SHORT] = 1;
    end_run();
  }
}

static const char *take_text(void) {
  if (position >= request.size) end_run();
  const char *text = test + position;
  while (test[position++]) {
  }
  return text;
}

// Validators agree only on decimal, so any other spelling ends the test.
static widest parse_decimal(const char *text) {
  widest magnitude = 0;
  for (const char *c = text + (*text == '-'); *c; c++) {
    if (*c < '0' || *c > '9') end_run();
    magnitude = 10 * magnitude + (*c - '0');
  }
  return *text == '-' ? -magnitude : magnitude;
}

static inline widest next_integer(size_t size) {
  if (request.is_text) return parse_decimal(take_text());
  widest value = 0;
  take_bytes(&value, size);
  return value;
}

static inline _Bool next_bool(void) {
  return request.is_text ? next_integer(1) != 0 : next_integer(1) & 1;
}

static inline float next_float(void) {
  if (request.is_text) return strtold(take_text(), NULL);
  float value = 0;
  take_bytes(&value, sizeof value);
  return value;
}

static inline double next_double(void) {
  if (request.is_text) return strtold(take_text(), NULL);
  double value = 0;
  take_bytes(&value, sizeof value);
  return value;
}

// Uses system calls directly, since tasks define their own read and write.
static int receive(void *buffer, size_t size) {
  for (size_t done = 0; done < size;) {
    long got = syscall(SYS_read, SOCKET_FD, (char *)buffer + done, size - done);
    if (got <= 0) return 0;
    done += got;
  }
  return 1;
}

static _Noreturn void run_test(void) {
  syscall(SYS_close, MAP_FD);
  syscall(SYS_close, SOCKET_FD);
  setrlimit(RLIMIT_AS, &(struct rlimit){3u << 30, 3u << 30});
  struct timeval limit = {.tv_sec = FULL_SECONDS};
  if (request.is_brief) limit = (struct timeval){.tv_usec = PEER_MILLISECONDS * 1000};
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value = limit}, NULL);
#ifdef LIBRARY
  LLVMFuzzerTestOneInput((const uint8_t *)test, request.size);
#else
  char name[] = "program";
  __real_main(1, (char *[]){name, NULL});
#endif
  end_run();
}

int __wrap_main(void) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  size_t slots = syscall(SYS_lseek, MAP_FD, 0, SEEK_END);
  map = mmap(NULL, slots, PROT_READ | PROT_WRITE, MAP_SHARED, MAP_FD, 0);
  if (map == MAP_FAILED) return 1;
  while (receive(&request, sizeof request)) {
    // Not malloc: the task must find its heap untouched.
    test = mmap(NULL, request.size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (test == MAP_FAILED || !receive(test, request.size)) return 1;
    int status, child = fork();
    if (child == 0) run_test();
    if (child < 0 || waitpid(child, &status, 0) < 0) return 1;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) map[CUT_SHORT] = 1;
    munmap(test, request.size + 1);
    syscall(SYS_write, SOCKET_FD, "", 1);
  }
  return 0;
}
