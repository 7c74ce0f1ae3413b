// afl-fuzz 4.04c starts the ordinary target in place of the program after -c, and only puts that
// program's name in argv[0]. Linked into the ordinary target, this starts the right one.
#include <string.h>
#include <unistd.h>

static void start_cmplog(int argc, char **argv, char **environment) {
  (void)argc;
  for (char **variable = environment; *variable; variable++) {
    if (strcmp(*variable, "___AFL_EINS_ZWEI_POLIZEI___=1") != 0) continue;
    execve(argv[0], argv, environment);
    _exit(1);
  }
}

// Before AFL++'s own constructors.
__attribute__((section(".preinit_array"), used)) static void (*const early)(int, char **,
                                                                            char **) = start_cmplog;
