// A badge is "BDGE" and then fields: a tag of four letters, a big-endian size, and that many bytes.
#ifndef BADGE_H
#define BADGE_H

#include <stddef.h>
#include <stdint.h>

struct badge {
  char *name;
  uint32_t level;
};

// Returns NULL if the data is no badge.
struct badge *badge_read(const uint8_t *data, size_t size);
void badge_free(struct badge *badge);

#endif
