// The pieces that a generated file takes from here, each only if it uses the name on its first
// line. A blank line ends a piece. They include no header but the compiler's own, so that the code
// under test is the first to choose the C library's features.
#include <stdarg.h>
#include <stddef.h>

// piece: printf
int printf(const char *format, ...);

// piece: abort
void abort(void);

// piece: unit_copy
static void unit_copy(volatile void *to, const volatile void *from, size_t size) {
  for (size_t i = 0; to && from && i < size; i++)
    ((volatile char *)to)[i] = ((const volatile char *)from)[i];
}

// piece: unit_least
static size_t unit_least(size_t a, size_t b) { return a < b ? a : b; }

// piece: unit_keep_text
static void unit_keep_text(char *to, size_t size, const char *text) {
  for (size_t i = 0; text && i + 1 < size && text[i]; i++) to[i] = text[i];
}

// piece: unit_format
int vsnprintf(char *to, size_t size, const char *format, va_list list);
static void unit_format(char *to, size_t size, const char *format, va_list list) {
  (void)vsnprintf(to, size, format, list);
}

// piece: unit_equal
static int unit_equal(const char *a, const char *b) {
  while (a && *a && *a == *b) a++, b++;
  return a && *a == *b;
}

// piece: unit_failed
static int unit_failed;

// piece: FAIL_TEST
#define FAIL_TEST(what, format, ...)                                            \
  do {                                                                          \
    (printf)("%s:%d: %s: " format "\n", __FILE__, __LINE__, what, __VA_ARGS__); \
    unit_failed = 1;                                                            \
    return;                                                                     \
  } while (0)

// piece: CHECK_INT
#define CHECK_INT(actual, expected)                 \
  if ((long long)(actual) != (long long)(expected)) \
  FAIL_TEST(#actual, "expected %lld, actual %lld", (long long)(expected), (long long)(actual))

// piece: CHECK_UNSIGNED
#define CHECK_UNSIGNED(actual, expected)                                           \
  if ((unsigned long long)(actual) != (unsigned long long)(expected))              \
  FAIL_TEST(#actual, "expected %llu, actual %llu", (unsigned long long)(expected), \
            (unsigned long long)(actual))

// piece: unit_near
static int unit_near(double a, double b, double tolerance) {
  double most = tolerance * (b < 0 ? -b : b);
  return a == b || (a != a && b != b) || (b - b == 0 && a - b <= most && b - a <= most);
}

// piece: CHECK_FLOAT
#define CHECK_FLOAT(actual, expected)     \
  if (!unit_near(actual, expected, 1e-5)) \
  FAIL_TEST(#actual, "expected %.9g, actual %.9g", (double)(expected), (double)(actual))

// piece: CHECK_DOUBLE
#define CHECK_DOUBLE(actual, expected)     \
  if (!unit_near(actual, expected, 1e-11)) \
  FAIL_TEST(#actual, "expected %.17g, actual %.17g", (double)(expected), (double)(actual))

// piece: unit_shown
static const char *unit_shown(const char *text) { return text ? text : "(NULL)"; }

// piece: CHECK_STRING
#define CHECK_STRING(actual, expected)               \
  if (!unit_equal((const char *)(actual), expected)) \
  FAIL_TEST(#actual, "expected \"%s\", actual \"%s\"", expected, unit_shown((const char *)(actual)))

// piece: CHECK_BYTES
#define CHECK_BYTES(actual, expected)                                                   \
  for (size_t unit_i = 0; unit_i + 1 < sizeof(expected); unit_i++)                      \
    if (((const unsigned char *)(actual))[unit_i] != (unsigned char)(expected)[unit_i]) \
  FAIL_TEST(#actual, "at byte %zu expected %d, actual %d", unit_i,                      \
            (unsigned char)(expected)[unit_i], ((const unsigned char *)(actual))[unit_i])

// piece: unit_address
static void *unit_address(const volatile void *pointer) { return (void *)pointer; }

// piece: CHECK_POINTER
#define CHECK_POINTER(actual, expected)               \
  if (unit_address(actual) != unit_address(expected)) \
  FAIL_TEST(#actual, "expected %s, actual %p", #expected, unit_address(actual))

// piece: CHECK_NOT_NULL
#define CHECK_NOT_NULL(actual) \
  if (!(actual)) FAIL_TEST(#actual, "expected %s, actual NULL", "a pointer")

// piece: CHECK_FUNCTION
#define CHECK_FUNCTION(actual, expected) \
  if ((actual) != (expected)) FAIL_TEST(#actual, "expected %s, actual another", #expected)

// piece: unit_realloc
// The code allocates through these, so that a test can count its blocks and make one allocation
// fail. What is left after a test is freed.
void *realloc(void *block, size_t size);
void free(void *block);
static int unit_failing_allocation;  // counted from 1
static int unit_live_blocks;
static void *unit_blocks[4096];
static int unit_find_block(const void *block) {
  int i = 0;
  while (i < unit_live_blocks && unit_blocks[i] != block) i++;
  return i;
}
void unit_free(void *block) {
  int i = unit_find_block(block);
  if (i < unit_live_blocks) unit_blocks[i] = unit_blocks[--unit_live_blocks];
  free(block);
}
void *unit_realloc(void *block, size_t size) {
  int i = unit_find_block(block);
  if (unit_failing_allocation > 0 && --unit_failing_allocation == 0) return NULL;
  if (i == (int)(sizeof unit_blocks / sizeof *unit_blocks)) return NULL;
  block = realloc(block, size ? size : 1);
  if (!block) return NULL;
  if (i == unit_live_blocks) unit_live_blocks++;
  unit_blocks[i] = block;
  return block;
}

// piece: unit_malloc
void *unit_malloc(size_t size) { return unit_realloc(NULL, size); }

// piece: unit_calloc
void *unit_calloc(size_t count, size_t size) {
  if (size && count > (size_t)-1 / size) return NULL;
  char *block = unit_realloc(NULL, count * size);
  for (size_t i = 0; block && i < count * size; i++) block[i] = 0;
  return block;
}

// piece: unit_strndup
char *unit_strndup(const char *text, size_t most) {
  size_t size = 0;
  while (size < most && text[size]) size++;
  char *copy = unit_calloc(size + 1, 1);
  unit_copy(copy, text, size);
  return copy;
}

// piece: unit_strdup
char *unit_strdup(const char *text) { return unit_strndup(text, (size_t)-1); }

// piece: unit_on_heap
static void *unit_on_heap(const void *content, size_t size) {
  void *block = unit_realloc(NULL, size);
  unit_copy(block, content, size);
  return block;
}

// piece: RESET_GLOBAL
#define RESET_GLOBAL(name)                                        \
  do {                                                            \
    static char unit_saved[sizeof(name)];                         \
    if (unit_first) unit_copy(unit_saved, &(name), sizeof(name)); \
    unit_copy(&(name), unit_saved, sizeof(name));                 \
  } while (0)
