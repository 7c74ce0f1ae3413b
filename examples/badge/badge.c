// The library that docs/guide.md fuzzes. It has one bug.
#include "badge.h"

#include <stdlib.h>
#include <string.h>

enum { TAG = 4, FIELD_HEAD = 8, NAME_ROOM = 16 };

static uint32_t big_endian(const uint8_t *bytes) {
  return (uint32_t)bytes[0] << 24 | bytes[1] << 16 | bytes[2] << 8 | bytes[3];
}

static void read_field(struct badge *badge, const uint8_t *tag, const uint8_t *value,
                       uint32_t size) {
  if (!memcmp(tag, "levl", TAG) && size == 4) badge->level = big_endian(value);
  if (!memcmp(tag, "name", TAG) && size <= NAME_ROOM && badge->level == 31337) {
    memcpy(badge->name, value, size);
    badge->name[size] = '\0';
  }
}

struct badge *badge_read(const uint8_t *data, size_t size) {
  if (size < TAG || memcmp(data, "BDGE", TAG) != 0) return NULL;
  struct badge *badge = calloc(1, sizeof *badge);
  badge->name = calloc(1, NAME_ROOM);
  for (size_t at = TAG; size - at >= FIELD_HEAD;) {
    uint32_t length = big_endian(data + at + TAG);
    if (length > size - at - FIELD_HEAD) break;
    read_field(badge, data + at, data + at + FIELD_HEAD, length);
    at += FIELD_HEAD + length;
  }
  return badge;
}

void badge_free(struct badge *badge) {
  if (badge) free(badge->name);
  free(badge);
}
