// Runs a subject without a fuzzer.
//
//   target loop SECONDS    runs the fixed corpus again and again, and prints the runs a second
//   target replay FILE...  runs each file in a process of its own
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "driver.h"

// Twice the time and the memory that fizz allows a run, since the replay build is not optimised.
enum { kReplaySeconds = 2, kReplayGibibytes = 2 };

__attribute__((weak)) int LLVMFuzzerInitialize(int *argc, char ***argv);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

// Returns 1 in a new process, and 0 in this one when the new one has ended.
static int in_child(void) {
  pid_t child = fork();
  if (child < 0) abort();
  if (child > 0) waitpid(child, NULL, 0);
  return child == 0;
}

static double loop(double seconds) {
  double start = now();
  size_t runs = 0;
  for (; now() - start < seconds; runs += bench_corpus_size) {
    for (size_t i = 0; i < bench_corpus_size; i++) {
#ifdef PROGRAM
      if (in_child()) exit(run(&bench_corpus[i]));
#else
      run(&bench_corpus[i]);
#endif
    }
  }
  return (double)runs / (now() - start);
}

static void replay(const char *path) {
  struct stat status;
  int file = open(path, O_RDONLY);
  if (fstat(file, &status)) abort();
  uint8_t *data = malloc(status.st_size);
  if (read(file, data, status.st_size) != status.st_size) abort();
  close(file);
  if (in_child()) {
    rlim_t bytes = (rlim_t)kReplayGibibytes << 30;
    setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes});
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    alarm(kReplaySeconds);
    _exit(run(&(struct input){path, data, status.st_size}));
  }
  free(data);
}

// A leak check at each exit would take far longer than the run.
const char *__asan_default_options(void) { return "detect_leaks=0"; }

int main(int argc, char **argv) {
  int results = dup(STDOUT_FILENO);
  int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  if (strcmp(argv[1], "loop") == 0) {
    dprintf(results, "%f", loop(strtod(argv[2], NULL)));
    return 0;
  }
  for (int i = 2; i < argc; i++) replay(argv[i]);
  return 0;
}
