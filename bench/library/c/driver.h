// What the drivers share. A driver takes the place of the subject's entry, which is compiled under
// another name. PROGRAM says that the entry is a main function, and not a harness.
#pragma once

#include <stddef.h>
#include <stdint.h>

struct input {
  const char *path;
  const uint8_t *data;
  size_t size;
};

// The fixed corpus, in a generated file.
extern const struct input bench_corpus[];
extern const size_t bench_corpus_size;

#ifdef PROGRAM
int bench_entry(int argc, char **argv);

static inline int run(const struct input *input) {
  return bench_entry(2, (char *[]){"target", (char *)input->path, NULL});
}
#else
int bench_entry(const uint8_t *data, size_t size);

static inline int run(const struct input *input) { return bench_entry(input->data, input->size); }
#endif
