// Each test runs in a process of its own. The exit status is 1 if any of them crashes, fails an
// assert, calls reach_error, draws a sanitizer's report or does not end.
//
//   FIZZ_TEST=NAME    runs that test alone and in this process, as for a debugger
//   FIZZ_TIMEOUT=N    gives each test N seconds instead of 10
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum fizz_input { FIZZ_NONDET, FIZZ_HARNESS, FIZZ_STDIN, FIZZ_FILE };
// An entry with FIZZ_EARLIER is no test, but runs before the next test in its process.
enum { FIZZ_MAY_HANG = 1, FIZZ_MUST_NOT_ABORT = 2, FIZZ_EARLIER = 4 };

struct fizz_test {
  const char *name;
  int flags;
  const char *data;
  size_t size;
};
#define FIZZ_TEST(name, flags, data) \
  { name, flags, data, sizeof(data) - 1 }

#include "tables.h"

#define FIZZ_WEAK __attribute__((weak))
#define FIZZ_FILE_PATH "/dev/fd/197"
enum { FIZZ_FILE_DESCRIPTOR = 197, FIZZ_DEFAULT_SECONDS = 10, FIZZ_SHOWN_BYTES = 8192 };

#ifdef __SIZEOF_INT128__
__extension__ typedef unsigned __int128 fizz_widest;
__extension__ typedef __int128 fizz_signed_widest;
#else
typedef unsigned long long fizz_widest;
#endif

// How a test ended. Its process shares this with the one that waits for it.
static volatile struct fizz_verdict {
  const char *failure;
  int signal, reached_harness;
} * fizz_verdict;
static const struct fizz_test *fizz_current;

static void fizz_fail(const char *failure) {
  if (fizz_verdict && !fizz_verdict->failure) fizz_verdict->failure = failure;
}

static void fizz_check(int ok, const char *what) {
  if (ok) return;
  perror(what);
  _exit(2);
}

FIZZ_WEAK void reach_error(void) {
  fizz_fail("called reach_error");
  abort();
}

FIZZ_WEAK void __VERIFIER_error(void) { reach_error(); }

// Under -finstrument-functions this sees the call of a reach_error that the program defines.
FIZZ_WEAK __attribute__((no_instrument_function)) void __cyg_profile_func_enter(void *function,
                                                                                void *caller) {
  (void)caller;
  if (function == (void *)reach_error || function == (void *)__VERIFIER_error)
    fizz_fail("called reach_error");
}

// This tells a failed assert from a call of abort.
FIZZ_WEAK void __assert_fail(const char *assertion, const char *file, unsigned line,
                             const char *function) {
  (void)fprintf(stderr, "%s:%u: %s: Assertion `%s' failed.\n", file, line, function, assertion);
  fizz_fail("failed an assert");
  abort();
}

FIZZ_WEAK void __sanitizer_set_death_callback(void (*callback)(void));
static void fizz_on_report(void) { fizz_fail("drew a sanitizer's report"); }
void __ubsan_on_report(void) { fizz_on_report(); }
FIZZ_WEAK const char *__asan_default_options(void) { return "detect_leaks=0"; }

// Leaves by exit, so that gcov writes its counts. The alarm ends an exit that finds a lock held.
static void fizz_on_signal(int number) {
  if (fizz_verdict->signal) _exit(1);
  fizz_verdict->signal = number;
  alarm(2);
  exit(1);
}

static void fizz_catch_signals(void) {
  static char room[1 << 18];
  static const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGALRM};
  stack_t stack = {.ss_sp = room, .ss_size = sizeof room};
  if (__sanitizer_set_death_callback)
    __sanitizer_set_death_callback(fizz_on_report);
  else
    sigaltstack(&stack, NULL);
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
    struct sigaction old, action = {.sa_flags = SA_ONSTACK | SA_NODEFER};
    action.sa_handler = fizz_on_signal;
    // A sanitizer's handler has more to say.
    if (sigaction(fatal[i], NULL, &old) == 0 && old.sa_handler == SIG_DFL)
      sigaction(fatal[i], &action, NULL);
  }
}

// The program may define its own open or write, so these avoid those names.
static void fizz_redirect(FILE *file, int descriptor) {
  fizz_check(file && dup2(fileno(file), descriptor) >= 0, "cannot redirect a test");
}

static void fizz_feed(const struct fizz_test *test) {
  fizz_current = test;
  fizz_redirect(fopen("/dev/null", "r"), STDIN_FILENO);
  if (fizz_input != FIZZ_STDIN && fizz_input != FIZZ_FILE) return;
  FILE *file = tmpfile();
  fizz_check(file && fwrite(test->data, 1, test->size, file) == test->size &&
                 fseek(file, 0, SEEK_SET) == 0,
             "cannot write a test's input");
  fizz_redirect(file, fizz_input == FIZZ_STDIN ? STDIN_FILENO : FIZZ_FILE_DESCRIPTOR);
}

// The first of the inputs that the current test's process runs.
__attribute__((unused)) static const struct fizz_test *fizz_first_input(void) {
  const struct fizz_test *first = fizz_current;
  while (first > fizz_tests && first[-1].flags & FIZZ_EARLIER) first--;
  return first;
}

// A block of the exact size, so that a sanitizer sees a read past its end.
__attribute__((unused)) static unsigned char *fizz_exact_copy(const struct fizz_test *test) {
  unsigned char *data = malloc(test->size);
  return data ? memcpy(data, test->data, test->size) : NULL;
}

// The campaign may have given its input file a name. Then that is a link in a folder of its own.
static const char *fizz_make_input_path(void) {
  char folder[] = P_tmpdir "/fizz-XXXXXX", *path = NULL;
  if (!*fizz_input_name) return FIZZ_FILE_PATH;
  fizz_check(mkdtemp(folder) && asprintf(&path, "%s/%s", folder, fizz_input_name) >= 0 &&
                 symlink(FIZZ_FILE_PATH, path) == 0 && setenv("FIZZ_LINK", path, 1) == 0,
             "cannot name the input file");
  return path;
}

static void fizz_remove_input_path(void) {
  char *path = getenv("FIZZ_LINK");
  if (!*fizz_input_name || !path || unlink(path) != 0) return;
  *strrchr(path, '/') = 0;
  rmdir(path);
}

// Puts the path in the place of each @@. Of three @ in a row the first stays.
static char *fizz_fill_in(const char *word, const char *path) {
  const char *at = strstr(word, "@@");
  char *filled = NULL;
  if (!at) return (char *)word;
  at += at[2] == '@';
  fizz_check(
      asprintf(&filled, "%.*s%s%s", (int)(at - word), word, path, fizz_fill_in(at + 2, path)) >= 0,
      "cannot pass the arguments");
  return filled;
}

// Starts the program again with the campaign's arguments, unless it has some.
static void fizz_pass_arguments(int argc, char **argv) {
  enum { COUNT = sizeof fizz_args / sizeof *fizz_args };
  static char *words[COUNT + 1];
  if (argc > 1 || !fizz_args[0]) return;
  const char *path = fizz_make_input_path();
  words[0] = argv[0];
  for (int i = 0; fizz_args[i]; i++) words[i + 1] = fizz_fill_in(fizz_args[i], path);
  fizz_check(execv("/proc/self/exe", words) >= 0, "cannot pass the arguments");
}

// Returns why a test failed, or null.
static const char *fizz_judge(const struct fizz_test *test, int status) {
  int number = fizz_verdict->signal;
  if (!number && WIFSIGNALED(status)) number = WTERMSIG(status);
  if (!number && fizz_input == FIZZ_HARNESS && !fizz_verdict->reached_harness)
    fizz_fail("ended before the harness; to skip the program's main, link with -Wl,--wrap=main");
  if (fizz_verdict->failure || !number) return fizz_verdict->failure;
  if (number == SIGALRM) return test->flags & FIZZ_MAY_HANG ? NULL : "did not end in time";
  // A program that reads __VERIFIER_nondet_* calls abort to reject its input.
  if (number == SIGABRT && fizz_input == FIZZ_NONDET)
    return test->flags & FIZZ_MUST_NOT_ABORT ? "aborted, as its finding did" : NULL;
  return strsignal(number);
}

static void fizz_show(FILE *log) {
  static char text[FIZZ_SHOWN_BYTES];
  (void)fseek(log, 0, SEEK_SET);
  size_t size = fread(text, 1, sizeof text, log);
  for (size_t i = 0; i < size; i++)
    if ((unsigned char)text[i] < ' ' && text[i] != '\n' && text[i] != '\t') text[i] = '?';
  if (size) (void)fprintf(stdout, "%.*s%s", (int)size, text, text[size - 1] == '\n' ? "" : "\n");
}

// Runs before main. The process of each test returns from here, and so goes on to main.
__attribute__((constructor(101))) static void fizz_run(int argc, char **argv) {
  const size_t count = sizeof fizz_tests / sizeof *fizz_tests;
  const char *only = getenv("FIZZ_TEST"), *timeout = getenv("FIZZ_TIMEOUT");
  size_t passed = 0, failed = 0;
  fizz_pass_arguments(argc, argv);
  for (size_t i = 0; only && i < count; i++) {
    if (strcmp(only, fizz_tests[i].name) != 0) continue;
    fizz_feed(&fizz_tests[i]);
    return;
  }
  errno = ENOENT;
  fizz_check(!only, "FIZZ_TEST names no test");
  fizz_verdict =
      mmap(NULL, sizeof *fizz_verdict, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  fizz_check(fizz_verdict != MAP_FAILED, "cannot map memory");
  for (const struct fizz_test *test = fizz_tests; test < fizz_tests + count; test++) {
    if (test->flags & FIZZ_EARLIER) continue;
    FILE *log = tmpfile();
    fizz_check(log != NULL, "cannot make a temporary file");
    fizz_verdict->failure = NULL;
    fizz_verdict->signal = fizz_verdict->reached_harness = 0;
    (void)fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
      fizz_feed(test);
      fizz_redirect(fopen("/dev/null", "w"), STDOUT_FILENO);
      fizz_redirect(log, STDERR_FILENO);
      fizz_catch_signals();
      alarm(timeout ? (unsigned)strtoul(timeout, NULL, 10) : FIZZ_DEFAULT_SECONDS);
      errno = 0;
      return;
    }
    int status = 0;
    fizz_check(child > 0 && waitpid(child, &status, 0) == child, "cannot run a test");
    const char *failure = fizz_judge(test, status);
    passed += !failure;
    if (failure) {
      failed++;
      (void)fprintf(stdout, "FAIL %s: %s\n", test->name, failure);
      fizz_show(log);
    } else if (fizz_verdict->signal == SIGALRM) {
      (void)fprintf(stdout, "note %s: stopped after its time\n", test->name);
    }
    (void)fclose(log);
  }
  (void)fprintf(stdout, "%zu passed, %zu failed\n", passed, failed);
  (void)fflush(stdout);
  fizz_remove_input_path();
  _exit(failed != 0);
}
