#include "../src/notes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct notes notes;
  static const uint8_t silence[4];
  if (size < 2) return 0;
  notes_set_mirror(&notes);
  notes_read(&notes, silence, sizeof silence);
  notes.total = notes_spread(data[0], data[1]);
  return 0;
}
