#include "runner.c"

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);
FIZZ_WEAK int LLVMFuzzerInitialize(int *argc, char ***argv);

// A custom mutator refers to this, and a test calls neither.
FIZZ_WEAK size_t LLVMFuzzerMutate(const unsigned char *data, size_t size, size_t limit) {
  (void)data;
  return size < limit ? size : limit;
}

// A block of the exact size, so that a sanitizer sees a read past its end.
static void fizz_call(const struct fizz_test *test) {
  unsigned char *data = malloc(test->size);
  if (data) memcpy(data, test->data, test->size);
  LLVMFuzzerTestOneInput(data, test->size);
  free(data);
}

int main(int argc, char **argv) {
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  const struct fizz_test *first = fizz_current;
  while (first > fizz_tests && first[-1].flags & FIZZ_EARLIER) first--;
  while (first <= fizz_current) fizz_call(first++);
  return 0;
}
