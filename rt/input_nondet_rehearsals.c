// What instrumented code calls to let a rehearsal depart from the program; see trace.Rehearsal.
#include <string.h>

#include "input.h"

int __fizz_is_lenient(void) { return fizz_state && fizz_state->batch.lenient; }

// At the first pass, gives the loop the state that the input brings, if it brings one. At the next,
// ends the run and reports the loop's state.
void __fizz_exchange_state(uint8_t *state, uint32_t size) {
  struct state *s = fizz_state;
  if (!s || !s->batch.loop) return;
  struct run *run = &s->run;
  if (run->saved_state && size == s->batch.state_bytes) {
    memcpy(state, run->saved_state, size);
    run->saved_state = NULL;
    return;
  }
  if (run->result.blob + size > FIZZ_MAX_BLOB) fizz_violate(FIZZ_RECORD_LIMIT);
  memcpy(s->blob + run->result.blob, state, size);
  run->result.blob += size;
  run->result.flags |= FIZZ_AT_LOOP_HEAD;
  fizz_end(FIZZ_NORMAL, 0, 0);
}
