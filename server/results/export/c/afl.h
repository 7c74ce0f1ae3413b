// With -include, this file gives the program the macros that afl-cc would define.
#ifdef __cplusplus
extern "C" {
#endif
int __afl_persistent_loop(unsigned turns);
unsigned char *fizz_afl_buffer(void);
unsigned fizz_afl_length(void);
#ifdef __cplusplus
}
#endif

#define __AFL_HAVE_MANUAL_CONTROL 1
#define __AFL_FUZZ_INIT()
#define __AFL_INIT() ((void)0)
#define __AFL_LOOP(turns) __afl_persistent_loop(turns)
#define __AFL_FUZZ_TESTCASE_BUF fizz_afl_buffer()
#define __AFL_FUZZ_TESTCASE_LEN fizz_afl_length()
#define __AFL_COVERAGE()
#define __AFL_COVERAGE_START_OFF()
#define __AFL_COVERAGE_ON()
#define __AFL_COVERAGE_OFF()
#define __AFL_COVERAGE_DISCARD()
#define __AFL_COVERAGE_SKIP()
