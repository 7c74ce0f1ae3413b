#include "runner.c"

typedef int fizz_harness(const unsigned char *data, size_t size);
FIZZ_WEAK fizz_harness LLVMFuzzerTestOneInput;
FIZZ_WEAK int LLVMFuzzerInitialize(int *argc, char ***argv);

// A custom mutator refers to this, and a test calls neither.
FIZZ_WEAK size_t LLVMFuzzerMutate(const unsigned char *data, size_t size, size_t limit) {
  (void)data;
  return size < limit ? size : limit;
}

static void fizz_call(fizz_harness *harness, const struct fizz_test *test) {
  unsigned char *data = fizz_exact_copy(test);
  harness(data, test->size);
  if (data && memcmp(data, test->data, test->size) != 0) fizz_fail("overwrote its const input");
  free(data);
}

int LLVMFuzzerRunDriver(int *argc, char ***argv, fizz_harness *harness) {
  if (fizz_verdict) fizz_verdict->reached_harness = 1;
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(argc, argv);
  const struct fizz_test *first = fizz_first_input();
  while (first <= fizz_current) fizz_call(harness, first++);
  return 0;
}

// With -Wl,--wrap=main, this replaces a main that the harness has for running without a fuzzer.
int __wrap_main(int argc, char **argv) {
  return LLVMFuzzerRunDriver(&argc, &argv, LLVMFuzzerTestOneInput);
}

// A program that calls LLVMFuzzerRunDriver has its own.
FIZZ_WEAK int main(int argc, char **argv) { return __wrap_main(argc, argv); }
