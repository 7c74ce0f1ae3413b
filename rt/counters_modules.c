// Combines the modules of a program into one numbering of sites and slots.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "counters.h"

static struct fizz_module *modules;
static struct state *numbered;  // the state that has the slots, once they are assigned

void __fizz_register(struct fizz_module *module) {
  if (module->version != FIZZ_ABI_VERSION) {
    errno = ENOEXEC;
    fizz_fail("fizz runtime: an object file is from another version of fizz; rebuild it");
  }
  if (!fizz_attached) return;
  if (numbered) {
    if (fizz_state || numbered->setup.enters_main) fizz_report_library(numbered, module);
    return;
  }
  fizz_pin_library(module);
  module->next = modules;
  modules = module;
}

static int compare_tables(const void *a, const void *b) {
  return strcmp((*(struct fizz_module *const *)a)->table, (*(struct fizz_module *const *)b)->table);
}

// Modules are ordered by their tables, so that load order cannot change a site's number.
static void sort_modules(void) {
  size_t count = 0;
  for (struct fizz_module *m = modules; m; m = m->next) count++;
  struct fizz_module **sorted = fizz_map(0, count * sizeof(void *), MAP_PRIVATE);
  for (size_t i = count; i--; modules = modules->next) sorted[i] = modules;
  qsort(sorted, count, sizeof(void *), compare_tables);
  while (count--) {
    sorted[count]->next = modules;
    modules = sorted[count];
  }
}

static void assign_pair(struct state *s, uint32_t site, struct fizz_site kind) {
  uint32_t pair = s->slots / 2;
  s->slots += 2;
  s->pair_sites[pair] = site;
  s->pair_kinds[pair] = kind;
  if (!(kind.flags & FIZZ_SITE_DISPATCHED)) return;
  s->case_numbers[pair] = kind.flags & FIZZ_SITE_FIRST_CASE ? 1 : s->case_numbers[pair - 1] + 1;
  s->line_has_cases[2 * pair / LINE] = true;
}

static void assign_module(struct state *s, struct fizz_module *module) {
  module->counters = s->counters + s->slots;
  uint32_t first = 0;
  for (uint32_t i = 0; i < module->function_count; i++) {
    struct fizz_function function = module->functions[i];
    if (s->slots + 2 * function.sites * function.copies > FIZZ_MAX_SLOTS) {
      errno = EFBIG;
      fizz_fail("fizz runtime: the program has too many conditions");
    }
    for (uint32_t copy = 0; copy < function.copies; copy++)
      for (uint32_t site = first; site < first + function.sites; site++)
        assign_pair(s, s->sites + site, module->sites[site]);
    first += function.sites;
  }
  s->sites += module->site_count;
  s->module_flags |= module->flags;
  for (uint32_t i = 0; i < module->variable_count; i++)
    s->variables[s->variable_count++] = module->variables[i];
}

// Where each worker assigns the slots for itself, the supervisor learns their sites from them.
void fizz_map_slots(struct state *s) {
  int sharing = s->setup.late ? MAP_SHARED : MAP_PRIVATE;
  s->counters = fizz_map(0, FIZZ_MAX_SLOTS, MAP_SHARED);
  s->idle_counters = fizz_map(0, FIZZ_MAX_SLOTS, MAP_PRIVATE);
  s->pair_sites = fizz_map(0, FIZZ_MAX_SLOTS / 2 * sizeof *s->pair_sites, sharing);
  s->pair_kinds = fizz_map(0, FIZZ_MAX_SLOTS / 2 * sizeof *s->pair_kinds, MAP_PRIVATE);
  s->case_numbers = fizz_map(0, (FIZZ_MAX_SLOTS / 2 + 1) * sizeof *s->case_numbers, sharing);
  s->line_has_cases = fizz_map(0, MOST_LINES * sizeof *s->line_has_cases, sharing);
  s->line_states = fizz_map(0, MOST_LINES * sizeof *s->line_states, MAP_SHARED);
  s->awake = fizz_map(0, MOST_LINES * sizeof *s->awake, MAP_SHARED);
  s->used = fizz_map(0, MOST_LINES * sizeof *s->used, MAP_PRIVATE);
  s->has_avx2 = fizz_has_avx2();
}

void fizz_assign_slots(struct state *s) {
  sort_modules();
  size_t variables = 0;
  for (struct fizz_module *m = modules; m; m = m->next) variables += m->variable_count;
  s->sites = s->slots = 0;
  s->variables = fizz_map(0, variables * sizeof *s->variables, MAP_PRIVATE);
  for (struct fizz_module *m = modules; m; m = m->next) assign_module(s, m);
  numbered = s;
}

bool fizz_is_instrumented(const struct object *object) {
  for (const struct fizz_module *m = modules; m; m = m->next)
    if ((uintptr_t)m >= object->base && (uintptr_t)m < object->end) return true;
  return false;
}

// What the program does while it is not counted belongs to no run.
void fizz_count(struct state *s, bool counting) {
  if (s->muted != counting) return;
  s->muted = !counting;
  uint8_t *from = counting ? s->idle_counters : s->counters;
  uint8_t *to = counting ? s->counters : s->idle_counters;
  for (struct fizz_module *m = modules; m; m = m->next)
    if ((uintptr_t)(m->counters - from) <= s->slots) m->counters = to + (m->counters - from);
}

void fizz_describe(struct state *s) {
  uint32_t used = 0;
  for (struct fizz_module *m = modules; m; m = m->next) {
    size_t size = strlen(m->table);
    if (size > FIZZ_OUTPUT_BYTES - used) break;
    memcpy(s->region->output + used, m->table, size);
    used += size;
  }
  s->region->progress.output_bytes = used;
}
