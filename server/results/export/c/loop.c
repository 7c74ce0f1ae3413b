#include "runner.c"

// The program asks for one input after another. It gets the test's earlier inputs, and then the
// test's own.
static const struct fizz_test *fizz_last_turn;
static unsigned char fizz_buffer[(16 << 20) + 1];  // the longest input, and a zero after it
static size_t fizz_buffered;

unsigned char *fizz_afl_buffer(void) {
  static const struct fizz_test *held;
  if (held == fizz_current) return fizz_buffer;
  held = fizz_current;
  memset(fizz_buffer, 0, fizz_buffered);
  fizz_buffered = held->size;
  return memcpy(fizz_buffer, held->data, held->size);
}

unsigned fizz_afl_length(void) { return (unsigned)fizz_current->size; }

FIZZ_WEAK int __afl_persistent_loop(unsigned turns) {
  (void)turns;
  if (fizz_current == fizz_last_turn) return 0;
  const struct fizz_test *next = fizz_last_turn ? fizz_current + 1 : fizz_first_input();
  if (!fizz_last_turn) fizz_last_turn = fizz_current;
  if (next != fizz_current) {
    (void)fflush(stdin);  // drops what was read ahead
    clearerr(stdin);
    fizz_feed(next);
  }
  fizz_afl_buffer();
  return 1;
}

FIZZ_WEAK void HF_ITER(const unsigned char **data, size_t *size) {
  static unsigned char *copy;
  free(copy);
  if (!__afl_persistent_loop(0)) exit(0);
  *data = copy = fizz_exact_copy(fizz_current);
  *size = fizz_current->size;
}
