// The two places where the runtime takes control: before the program's constructors, and in place
// of main, by the linker's --wrap=main. Without FIZZ_ENVIRONMENT the program just runs.
#include <stdlib.h>
#include <string.h>

#include "protocol.h"

__attribute__((section(FIZZ_VERSION_SECTION), used, retain)) static const uint32_t abi_version =
    FIZZ_ABI_VERSION;

static struct state *prepared;  // becomes fizz_state when the program has started

static void confine_if_asked(char **environment) {
  static const char prefix[] = FIZZ_CONFINEMENT "=";
  for (char **entry = environment; *entry; entry++)
    if (!strncmp(*entry, prefix, sizeof prefix - 1)) fizz_confine(*entry + sizeof prefix - 1);
}

static void start(int argc, char **argv, char **environment) {
  static const char prefix[] = FIZZ_ENVIRONMENT "=";
  for (char **entry = environment; *entry; entry++) {
    if (strncmp(*entry, prefix, sizeof prefix - 1)) continue;
    const char *scratch = *entry + sizeof prefix - 1;
    if (!*scratch) break;
    *entry = (char *)prefix;  // a target that a constructor starts runs on its own
    fizz_attached = true;
    fizz_start_sanitizers();
    struct state *s = fizz_map_state();
    fizz_keep(s, scratch);
    prepared = s;
    fizz_before_constructors(s);
    return;
  }
  confine_if_asked(environment);
}

__attribute__((section(".preinit_array"),
               used)) static void (*const before_constructors)(int, char **, char **) = start;

int __wrap_main(int argc, char **argv, char **envp) {
  if (!fizz_attached) return __real_main(argc, argv, envp);
  fizz_leave_program();
  fizz_end_construction(prepared);
  unsetenv(FIZZ_ENVIRONMENT);
  if (prepared->setup.binds_now) unsetenv("LD_BIND_NOW");
  prepared->argc = argc;
  prepared->argv = argv;
  prepared->has_driver = fizz_enter_driver;
  if (prepared->has_driver && prepared->setup.enters_main) fizz_enter_driver(prepared);
  fizz_after_constructors(prepared);
  return 2;
}
