// The counters that a harness keeps itself, in libFuzzer's section __libfuzzer_extra_counters.
//
// They get slots as a module with one site, which has a copy for each two of them. Its table is
// empty, so it comes first, and the server knows it by the hello; see
// server/target/program/extra.go.
#include <string.h>

#include "counters.h"

extern WEAK uint8_t __start___libfuzzer_extra_counters[], __stop___libfuzzer_extra_counters[];

static size_t extra_count(void) {
  return __stop___libfuzzer_extra_counters - __start___libfuzzer_extra_counters;
}

void fizz_register_extra_counters(struct state *s) {
  static const struct fizz_site site = {.role = FIZZ_LOOP};
  if (!extra_count()) return;
  s->extra_pairs = (extra_count() + 1) / 2;
  struct {
    struct fizz_module module;
    struct fizz_function function;
  } *extra = fizz_map(0, sizeof *extra, MAP_PRIVATE);
  extra->function = (struct fizz_function){.sites = 1, .copies = s->extra_pairs};
  extra->module = (struct fizz_module){.sites = &site,
                                       .functions = &extra->function,
                                       .table = "",
                                       .version = FIZZ_ABI_VERSION,
                                       .site_count = 1,
                                       .function_count = 1};
  __fizz_register(&extra->module);
}

void fizz_clear_extra_counters(void) {
  memset(__start___libfuzzer_extra_counters, 0, extra_count());
}

static void copy_count(struct state *s, uint32_t slot, uint8_t count) {
  wake_slot(s, slot);
  s->counters[slot] |= count < FIZZ_HOT ? count : FIZZ_HOT - 1;
}

// A harness may have a great many, of which a run sets few. So whole words are skipped.
void fizz_collect_extra_counters(struct state *s) {
  const uint8_t *counts = __start___libfuzzer_extra_counters;
  for (size_t at = 0, end = extra_count(); at < end; at++) {
    for (uint64_t word; at + sizeof word < end; at += sizeof word) {
      memcpy(&word, counts + at, sizeof word);
      if (word) break;
    }
    if (counts[at]) copy_count(s, at, counts[at]);
  }
}
