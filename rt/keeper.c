// The target's first process. It runs none of the program, not even a constructor, and shares no
// memory with it. However the server or the program ends, it leaves no process or file behind.
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "runtime.h"

bool fizz_kept;

static bool kill_children(void) {
  char list[PAGE];
  int fd = open("/proc/thread-self/children", O_RDONLY);
  ssize_t size = read(fd, list, sizeof list);
  close(fd);
  for (pid_t i = 0, pid = 0; i < size; i++) {
    if (list[i] != ' ') {
      pid = 10 * pid + list[i] - '0';
    } else if (pid) {
      kill(-pid, SIGKILL);
      kill(pid, SIGKILL);
      pid = 0;
    }
  }
  return size > 0;
}

// The caller is a subreaper, so the children of each process that it kills become its own.
void fizz_end_descendants(void) {
  for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG | __WALL)) >= 0;) {
    if (reaped) continue;
    if (!kill_children()) return;
    waitpid(-1, NULL, __WALL);
  }
}

// Returns when the child has died, or the server has closed its end of the pipes.
static int outlive(pid_t child, const sigset_t *signals) {
  struct pollfd events[] = {{.fd = COMMAND_FD}, {signalfd(-1, signals, 0), POLLIN, 0}};
  int status = 0;
  while (poll(events, 2, -1) < 0 || !events[0].revents) {
    struct signalfd_siginfo signal;
    if (read(events[1].fd, &signal, sizeof signal) < 0) break;
    for (pid_t dead; (dead = waitpid(-1, &status, WNOHANG)) > 0;)
      if (dead == child) return status;
  }
  kill(child, SIGKILL);
  waitpid(child, &status, 0);
  return status;
}

static void keep(const char *scratch) {
  sigset_t all, before;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &before);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  fizz_move_descriptor(FIZZ_COMMAND_FD, COMMAND_FD);
  fizz_move_descriptor(FIZZ_REPLY_FD, REPLY_FD);
  fizz_move_descriptor(FIZZ_REGION_FD, REGION_FD);
  fizz_enter_scratch(scratch);
  pid_t child = fizz_fork();
  if (!child) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    return;
  }
  close(REPLY_FD);
  int status = outlive(child, &all);
  fizz_end_descendants();
  fizz_empty_scratch(false);
  rmdir(scratch);
  if (WIFSIGNALED(status)) fizz_die_of(WTERMSIG(status));
  _exit(WEXITSTATUS(status));
}

static void start(int argc, char **argv, char **environment) {
  static const char prefix[] = FIZZ_ENVIRONMENT "=";
  for (char **entry = environment; *entry; entry++) {
    if (strncmp(*entry, prefix, sizeof prefix - 1)) continue;
    const char *scratch = *entry + sizeof prefix - 1;
    if (!*scratch) return;
    *entry = (char *)prefix;  // a target that a constructor starts runs on its own
    fizz_kept = true;
    keep(scratch);
    return;
  }
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_constructors)(int, char **, char **) = start;
