// The file that collects what a sanitizer or a failed assert has to say.
#include <string.h>

#include "base.h"

WEAK void __sanitizer_set_report_fd(void *fd);

enum { REPORT_BYTES = 1 << 20 };

// Reports are read from a file of their own, wherever the program or its options send the rest.
void fizz_divert_reports(int fd) {
  if (__sanitizer_set_report_fd) __sanitizer_set_report_fd((void *)(intptr_t)fd);
}

bool fizz_has_report(void) { return sys_lseek(REPORT_FD, 0, SEEK_CUR) > 0; }

// The text lasts until the next call.
char *fizz_read_report(struct state *s) {
  if (!s->report) s->report = fizz_map(0, REPORT_BYTES + 1, MAP_PRIVATE);
  ssize_t size = sys_read_from_start(REPORT_FD, s->report, REPORT_BYTES);
  s->report[size < 0 ? 0 : size] = 0;
  return s->report;
}

// Moves the report into the run's notes, and to standard error.
void fizz_take_report(struct state *s) {
  if (!fizz_has_report()) return;
  const char *text = fizz_read_report(s);
  size_t size = strlen(text);
  uint8_t *note = fizz_add_note(s, FIZZ_NOTE_REPORT, size);
  if (note) memcpy(note, text, size);
  if (!s->setup.quiet) sys_write(STDERR_FILENO, text, size);
  sys_ftruncate(REPORT_FD, 0);
  sys_lseek(REPORT_FD, 0, SEEK_SET);
}
