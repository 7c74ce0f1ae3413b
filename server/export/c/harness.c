#include "runner.c"

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size);
FIZZ_WEAK int LLVMFuzzerInitialize(int *argc, char ***argv);

// A custom mutator refers to this, and a test calls neither.
FIZZ_WEAK size_t LLVMFuzzerMutate(const unsigned char *data, size_t size, size_t limit) {
  (void)data;
  return size < limit ? size : limit;
}

int main(int argc, char **argv) {
  if (LLVMFuzzerInitialize) LLVMFuzzerInitialize(&argc, &argv);
  // A block of the exact size, so that a sanitizer sees a read past its end.
  unsigned char *data = malloc(fizz_current->size);
  if (data) memcpy(data, fizz_current->data, fizz_current->size);
  LLVMFuzzerTestOneInput(data, fizz_current->size);
  free(data);
  return 0;
}
