// Collects what the server is told of a run that ended badly; see enum fizz_note_kind.
#include <string.h>

#include "base.h"

// Returns where the note's bytes go, or NULL if there is no room.
uint8_t *fizz_add_note(struct state *s, enum fizz_note_kind kind, uint32_t size) {
  struct fizz_note note = {kind, size};
  uint32_t used = s->run.result.notes;
  if ((uint64_t)used + sizeof note + size > FIZZ_MAX_NOTES) return NULL;
  s->run.result.notes = used + sizeof note + size;
  return mempcpy(s->notes + used, &note, sizeof note);
}
