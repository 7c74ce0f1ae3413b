#include "badge.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  badge_free(badge_read(data, size));
  return 0;
}
