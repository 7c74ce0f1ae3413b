package libfuzzer_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// persistent takes its input in the way that a macro says. Its set-up allocates a block that only main
// knows of, and leaves a mark in a file each time that it runs.
const persistent = `__AFL_FUZZ_INIT();
static void check(const unsigned char *d, long n) { if (n > 1 && d[0] == 'A' && d[1] == 'F') abort(); }
int main(int argc, char **argv) {
  char *volatile own = malloc(9);
  FILE *marks = getenv("MARKS") ? fopen(getenv("MARKS"), "a") : NULL;
  if (marks) fputc('.', marks), fclose(marks);
#ifdef __AFL_HAVE_MANUAL_CONTROL
  __AFL_INIT();
#endif
  unsigned char text[64], *shared = argc > 1 && *argv[1] == 's' ? __AFL_FUZZ_TESTCASE_BUF : NULL;
  while (__AFL_LOOP(100)) {
    if (shared) {
      long n = __AFL_FUZZ_TESTCASE_LEN;
      if (n > 2 && shared[2] == 'L') check(shared, n);
    } else if (argc > 1) {
      FILE *file = fopen(argv[1], "r");
      check(text, fread(text, 1, sizeof text, file));
      fclose(file);
    } else {
      check(text, read(0, text, sizeof text));
    }
  }
  free(own);
  return 0;
}`

func TestPersistentMacrosBesideAFL(t *testing.T) {
	t.Parallel()
	f := newFolder(t, persistent)
	f.sh(0, "AFL_QUIET=1 afl-clang-fast p.c -o afl; fizz-cc -O2 -Wall -Werror p.c -o t; fizz-c++ -fsyntax-only -x c++ - <<E\n"+
		"struct S { int f() { return __AFL_LOOP(1) + __AFL_FUZZ_TESTCASE_LEN + *__AFL_FUZZ_TESTCASE_BUF; } };\nE")
	for args, alone := range map[string]string{"shared": "shared <$in", "": "<$in", "@@": "$in"} {
		require.NotContains(t, f.sh(1, "fizz fuzz t --stop-at-first"+briefly+"-- "+args), "warning", args)
		// Alone, both builds run their loop once, and fail on the same inputs. AFL++'s fork server agrees.
		f.sh(0, `for t in afl t; do
			for in in fizz-out/corpus/*; do ./$t `+alone+`; done
			in=$(echo fizz-out/findings/*/input); ./$t `+alone+` && exit 1 || [ $? = 134 ]; done`)
		require.Regexp(t, `coverage of [1-9]`, f.sh(0, "afl-showmap -C -i fizz-out/corpus -o map -- ./afl "+args))
	}
	// The set-up runs once for each start of the target, not for each input.
	require.Less(t, len(f.sh(0, "MARKS=$PWD/marks fizz fuzz t --max-len 1"+briefly+"--max-execs 3000 >log; cat marks")), 40)
}

func TestLoopUnderASan(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `void HF_ITER(const uint8_t **, size_t *);
	void *volatile held;
	int main(void) {
	  char *volatile own = NULL;
	  for (;;) {
	    const uint8_t *d;
	    size_t n;
	    HF_ITER(&d, &n);
	    free(own);
	    own = malloc(1);
	    if (n == 2 && d[0] == 'o') sink = d[2];
	    if (n == 2 && d[0] == 'l') held = malloc(3), held = NULL;
	  }
	}`)
	f.sh(1, "HFUZZ_CC_ASAN=1 fizz-cc -O1 p.c -o t; printf ok >in; ./t </dev/null; ! ./t <in 2>/dev/null; "+
		"mkdir c; printf lk >c/1; ASAN_OPTIONS=symbolize=0 fizz fuzz t --corpus c --corpus in"+briefly+"--max-execs 50")
	require.Regexp(t, `^heap-buffer-overflow-p.c-19-\d+\nleak-p.c-20-\d+\n$`, f.sh(0, "ls fizz-out/findings"))
	require.Contains(t, f.sh(1, exported), "ERROR: AddressSanitizer: heap-buffer-overflow")
}

func TestExportOfALoop(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `__AFL_FUZZ_INIT();
	int main(int argc, char **argv) {
	  __AFL_INIT();
	  unsigned char *shared = __AFL_FUZZ_TESTCASE_BUF;
	  while (__AFL_LOOP(1000)) {
	    FILE *file = fopen(argv[1], "r");
	    if (getc(file) == 'a') sink = 1;
	    fclose(file);
	    if (__AFL_FUZZ_TESTCASE_LEN == 2 && *shared == 'b' && sink) abort();
	  }
	}`)
	f.sh(1, "fizz-cc p.c -o t; mkdir c; printf a >c/1; printf bb >c/2; fizz fuzz t --corpus c"+briefly+"--max-execs 9 -- @@")
	require.Regexp(t, `FAIL findings/abort-.*\n[1-9] passed, 1 failed`, f.sh(1, exported), "the earlier input runs first")
}

func TestLoopThatIsNotAlwaysReached(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `int main(int argc, char **argv) {
	  int first = getchar();
	  while (argc > 1 && __AFL_LOOP(1000)) sink++;
	  if (first == 'x') abort();
	}`)
	require.Contains(t, f.sh(1, "fizz-cc p.c -o t; fizz fuzz t --stop-at-first"+briefly), "all of main runs for each input")
}

func TestRunDriver(t *testing.T) {
	t.Parallel()
	f := newFolder(t, `int LLVMFuzzerRunDriver(int *, char ***, int (*)(const uint8_t *, size_t));
	static const char *word;
	static int one(const uint8_t *d, size_t n) { if (n >= 4 && !memcmp(d, word, 4)) abort(); return 0; }
	int main(int argc, char **argv) {
	  if (argc < 2) return 3;
	  word = argv[1];
	  argv[1] = argv[0];
	  argc--, argv++;
	  return LLVMFuzzerRunDriver(&argc, &argv, one);
	}`)
	require.Contains(t, f.sh(2, "fizz-cc p.c $(clang -print-runtime-dir)/libclang_rt.fuzzer_no_main-x86_64.a -o t; fizz fuzz t"), "must call LLVMFuzzerRunDriver")
	f.sh(1, "fizz fuzz t --stop-at-first"+briefly+"-- word")
	f.sh(77, "./t four -seed=1 -runs=30000")
	require.Equal(t, "word four", f.sh(0, "head -c4 fizz-out/findings/*/input; printf ' '; head -c4 crash-*"))
}
