// Replaces a harness that was given libFuzzer's flags with fizz, which acts on them:
//
//   fizz libfuzzer TARGET NAME FOLDER COUNT STARTED... GIVEN...
//
// The file TARGET was started by the path NAME, in FOLDER and with COUNT arguments, and fizz starts
// it so again. GIVEN are those that libFuzzer would have got. Neither list has the program's name.
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "input.h"

#pragma weak _DYNAMIC

// The link puts the path of the fizz that built the program into its soname, for which an
// executable has no other use. A static program has none.
static const char *builder(void) {
  static const char prefix[] = "fizz:";
  const char *strings = NULL;
  size_t offset = 0;
  for (const ElfW(Dyn) *entry = _DYNAMIC; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) strings = (const char *)entry->d_un.d_ptr;
    if (entry->d_tag == DT_SONAME) offset = entry->d_un.d_val;
  }
  if (!offset || strncmp(strings + offset, prefix, sizeof prefix - 1)) return NULL;
  return strings + offset + sizeof prefix - 1;
}

void fizz_hand_over(const char *folder, int argc, char **argv) {
  static const char command_line[] = "/proc/self/cmdline", executable[] = "/proc/self/exe";
  enum { STARTED = 6 };  // the index of the first of those words
  char target[PATH_MAX], count[sizeof "4294967295"];
  if (!realpath(executable, target)) fizz_cannot_read(executable);
  const char *name = (const char *)getauxval(AT_EXECFN);
  size_t size;
  char *started =
      (char *)fizz_read_all(sys_open(command_line, O_RDONLY | O_CLOEXEC), command_line, &size);

  const char **words = fizz_map(0, (STARTED + size + argc) * sizeof *words, MAP_PRIVATE);
  memcpy(words, (const char *[]){"fizz", "libfuzzer", target, name, folder, count},
         STARTED * sizeof *words);
  unsigned used = STARTED;
  for (char *word = strchr(started, 0) + 1; word < started + size; word = strchr(word, 0) + 1)
    words[used++] = word;
  (void)snprintf(count, sizeof count, "%u", used - STARTED);
  memcpy(words + used, argv + 1, (argc - 1) * sizeof *words);

  (void)fflush(NULL);
  const char *own = builder();
  if (own) execv(own, (char **)words);
  execvp("fizz", (char **)words);
  (void)fprintf(stderr,
                "ERROR: %s needs fizz to act on libFuzzer's flags, but there is none on PATH%s%s. "
                "Nothing was run. Install fizz, or give no flag to run each input once.\n",
                argv[0], own ? " or at " : "", own ? own : "");
  sys_exit(1);
}
