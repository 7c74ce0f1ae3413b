// A small library of several files, for the tests of fizz report. No input gets past some of its
// conditions.
#ifndef NOTES_H
#define NOTES_H

#include <setjmp.h>
#include <stddef.h>
#include <stdint.h>

enum { NOTES_MIRROR = 4 };

struct notes {
  unsigned flags;
  int total;
  void (*on_note)(int pitch);
  jmp_buf failure;
};

static inline int clamp(int pitch) {
  if (pitch > 100) return 100;
  return pitch;
}

void notes_read(struct notes *notes, const uint8_t *data, size_t size);
void notes_set_mirror(struct notes *notes);
int notes_spread(int low, int high);
void notes_fail(struct notes *notes);
uint32_t notes_crc(const uint8_t *data, size_t size);

#endif
