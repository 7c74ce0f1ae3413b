// An export has its own tables in place of these, which let the C files here compile alone.
static const enum fizz_input fizz_input = FIZZ_NONDET;
static const char fizz_input_name[] = "";
static const char *const fizz_args[] = {NULL};
static const struct fizz_test fizz_tests[] = {FIZZ_TEST("empty", 0, "")};
