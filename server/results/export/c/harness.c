#include "runner.c"

typedef int fizz_harness(const unsigned char *data, size_t size);
FIZZ_WEAK fizz_harness LLVMFuzzerTestOneInput;
FIZZ_WEAK int LLVMFuzzerInitialize(int *argc, char ***argv);

// A custom mutator refers to this, and a test calls neither.
FIZZ_WEAK size_t LLVMFuzzerMutate(const unsigned char *data, size_t size, size_t limit) {
  (void)data;
  return size < limit ? size : limit;
}

// A block of the exact size, so that a sanitizer sees a read past its end.
static void fizz_call(fizz_harness *harness, const struct fizz_test *test) {
  unsigned char *data = malloc(test->size);
  if (data) memcpy(data, test->data, test->size);
  harness(data, test->size);
  if (data && memcmp(data, test->data, test->size) != 0) fizz_fail("overwrote its const input");
  free(data);
}

int LLVMFuzzerRunDriver(int *argc, char ***argv, fizz_harness *harness) {
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(argc, argv);
  const struct fizz_test *first = fizz_current;
  while (first > fizz_tests && first[-1].flags & FIZZ_EARLIER) first--;
  while (first <= fizz_current) fizz_call(harness, first++);
  return 0;
}

// A program that calls LLVMFuzzerRunDriver has its own.
FIZZ_WEAK int main(int argc, char **argv) {
  return LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput);
}
