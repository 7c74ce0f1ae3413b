#include "../src/notes.h"

static int last_pitch, tuning;

static void remember(int pitch) { last_pitch = pitch; }

static void tune(void) {
  if (!tuning) tuning = 440;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  tune();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct notes notes = {.on_note = remember};
  if (size < 4) return 0;
  if (setjmp(notes.failure)) return 0;
  notes_read(&notes, data, size);
  return 0;
}
