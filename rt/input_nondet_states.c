// Tells whether the program's state variables are in a combination not seen before.
#include "input.h"

// A run that fills a large buffer would spend all its time here.
enum { MAX_NOTES = 64 };

static int32_t value_of(const struct fizz_variable *variable) {
  if (variable->size == sizeof(int8_t)) return *(const int8_t *)variable->address;
  if (variable->size == sizeof(int16_t)) return *(const int16_t *)variable->address;
  return *(const int32_t *)variable->address;
}

void fizz_note_state(struct state *s) {
  if (s->run.states_noted++ >= MAX_NOTES) return;
  uint32_t hash = 0;
  for (uint32_t i = 0; i < s->variable_count; i++) {
    const struct fizz_variable *variable = &s->variables[i];
    int32_t value = value_of(variable);
    // Without cuts the variable has few values, and each is a state.
    uint32_t position = variable->cut_count ? 0 : value;
    for (uint32_t k = 0; k < variable->cut_count; k++) position += value >= variable->cuts[k];
    hash = (hash << 5 | hash >> 27) * 0x9e3779b1U + position;
  }
  if (first_sight(s->region->states, FIZZ_STATE_BYTES, mix(hash)))
    s->run.result.new_state_at = s->run.result.bytes_read;
}
