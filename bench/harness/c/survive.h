// What lets libFuzzer go on after a crash and still be measured.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static uint64_t *executions;  // in a file, where it outlives the process

static void open_counter(void) {
  int file = open("executions", O_RDWR | O_CREAT, 0644);
  if (ftruncate(file, sizeof *executions)) abort();
  executions = mmap(NULL, sizeof *executions, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (executions == MAP_FAILED) abort();
  close(file);
}

// The handler may leave by a long jump.
static void handle(int signal, void (*handler)(int)) {
  struct sigaction action = {.sa_handler = handler,
                             .sa_flags = SA_ONSTACK | SA_NODEFER | SA_RESTART};
  sigaction(signal, &action, NULL);
}

static void catch_crashes(void (*handler)(int)) {
  static char stack[1 << 18];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  const int fatal[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) handle(fatal[i], handler);
}

// libFuzzer deletes an input when it finds a shorter one, and with it the time of the discovery.
int __wrap_unlink(const char *path) {
  (void)path;
  return 0;
}
