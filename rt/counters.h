// The layer that numbers the program's sites, and reads the counters that a run leaves.
#ifndef FIZZ_COUNTERS_H
#define FIZZ_COUNTERS_H

#include "base.h"

#pragma GCC visibility push(hidden)

// counters_modules.c
void fizz_map_slots(struct state *s);
void fizz_assign_slots(struct state *s);
void fizz_describe(struct state *s);
void fizz_count(struct state *s, bool counting);
bool fizz_is_instrumented(const struct object *object);

// counters.c
void fizz_heat(struct state *s);
void fizz_reheat(struct state *s);
void fizz_scan(struct state *s);
bool fizz_covers_news(const struct state *s);

#pragma GCC visibility pop

#endif
