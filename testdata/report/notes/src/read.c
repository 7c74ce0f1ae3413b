#include <string.h>

#include "notes.h"

#define IS_OCTAVE(c) ((c) >= '0' && (c) < '0')

static void mirror(struct notes *notes) {
  notes->total = -notes->total;
  notes->total += 3;
  notes->total *= 5;
  notes->total -= 7;
  notes->total /= 2;
}

static void read_signed(struct notes *notes) {
  notes->total += 11;
  notes->total *= 13;
  notes->total -= 17;
}

static void read_title(struct notes *notes) {
  notes->total += 19;
  notes->total *= 23;
}

static void read_rests(struct notes *notes, const uint8_t *data) {
  for (int i = 0; i < 2; i++) {
    int rest = data[i] & 1;
    if (rest > 1) {
      goto too_long;
    }
    if (rest) {
      break;
    }
  }
  return;
too_long:
  notes->total = 0;
}

void notes_set_mirror(struct notes *notes) { notes->flags |= NOTES_MIRROR; }

void notes_read(struct notes *notes, const uint8_t *data, size_t size) {
  char word[3] = {(char)(data[1] & 0x5f), (char)(data[2] & 0x5f), 0};
  uint32_t stored = data[3];
  switch (data[0]) {
    case 'n':
      notes->on_note(clamp(data[1]));
      break;
    case 'r':
      read_rests(notes, data + 1);
      break;
    case 'x':
      notes->total = 1;
      notes_fail(notes);
      notes->total = 2;
      break;
    default:
      break;
  }
  if (notes->flags & NOTES_MIRROR) mirror(notes);
  if (stored == notes_crc(data, size)) read_signed(notes);
  if (strcmp(word, "ti") == 0) read_title(notes);
  if (IS_OCTAVE(data[2])) notes->total++;
}
