// Notes the reports of UBSan's recoverable checks. The run goes on after such a report, so that a
// check which fails on most inputs does not hide the code behind it.
#include <string.h>

#include "endings.h"

WEAK void __ubsan_get_current_report_data(const char **check, const char **message,
                                          const char **file, unsigned *line, unsigned *column,
                                          char **address);

// With the stacks of the leaks, these stay below the server's limit on stacks.
enum { MOST_WARNINGS = 256 };

bool fizz_warned_at_start;

static uint32_t hash_text(uint32_t hash, const char *text) {
  while (*text) hash = mix(hash + *text++);
  return hash;
}

// The link makes this UBSan's __ubsan_on_report. UBSan reports each place once in a process.
void __fizz_on_warning(void) {
  struct state *s = fizz_state;
  if (!s) fizz_warned_at_start = true;
  if (!s || !s->running || s->run.ended || s->run.warnings++ >= MOST_WARNINGS) return;
  const char *check, *message, *file;
  unsigned line, column;
  char *address;
  __ubsan_get_current_report_data(&check, &message, &file, &line, &column, &address);
  uint32_t place = hash_text(hash_text(mix(line) + column, file), check);
  bool is_new = first_sight(s->region->endings, FIZZ_ENDING_BYTES, place);
  // A run that is repeated may have been the first to see the place, in its first attempt.
  if (!is_new && !s->setup.judge && !s->repeating) return;
  uint8_t *note = fizz_add_note(s, FIZZ_NOTE_WARNING, strlen(check));
  if (!note) return;
  memcpy(note, check, strlen(check));
  fizz_add_stack(s, 0, 0);
  s->run.lasting_notes = s->run.result.notes;
  s->run.result.novel = true;
}
