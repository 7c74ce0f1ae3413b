#include <assert.h>

static void parse(int c) { assert(c != '!'); }

void other_file(int c) { parse(c); }
