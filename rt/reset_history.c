// Remembers the last inputs that a harness ran in one process, since a crash may need one of them.
#include <string.h>

#include "reset.h"

// Tens of thousands of short inputs, and little enough to stay in the processor's cache.
enum { HISTORY_BYTES = 1 << 20 };

void fizz_map_history(struct state *s) {
  s->history.bytes = fizz_map(0, HISTORY_BYTES, MAP_SHARED);
}

void fizz_forget_inputs(struct state *s) { s->history.end = s->history.older_end = 0; }

void fizz_remember_input(struct state *s, const uint8_t *input, uint32_t size) {
  struct history *history = &s->history;
  uint32_t needed = size + sizeof size;
  if (needed > HISTORY_BYTES / 2) return;
  if (history->end + needed > HISTORY_BYTES) {
    history->older_end = history->end;
    history->end = 0;
  }
  memcpy(mempcpy(history->bytes + history->end, input, size), &size, sizeof size);
  history->end += needed;
}

// Notes the whole inputs between two offsets. They can only be found from the back, so their notes
// are first measured and then written backwards.
static void note_between(struct state *s, uint32_t start, uint32_t end) {
  const uint8_t *bytes = s->history.bytes;
  uint32_t total = 0, size, first = end;
  while (first >= start + sizeof size) {
    memcpy(&size, bytes + first - sizeof size, sizeof size);
    if (size > first - sizeof size - start) break;
    first -= size + sizeof size;
    total += sizeof(struct fizz_note) + size;
  }
  if (total > FIZZ_MAX_NOTES - s->run.result.notes) return;
  s->run.result.notes += total;
  uint8_t *to = s->notes + s->run.result.notes;
  for (uint32_t at = end; at > first; at -= size + sizeof size) {
    memcpy(&size, bytes + at - sizeof size, sizeof size);
    struct fizz_note note = {FIZZ_NOTE_EARLIER, size};
    to -= sizeof note + size;
    memcpy(mempcpy(to, &note, sizeof note), bytes + at - sizeof size - size, size);
  }
}

void fizz_note_history(struct state *s) {
  if (!s->history.bytes) return;
  note_between(s, s->history.end, s->history.older_end);
  note_between(s, 0, s->history.end);
}
