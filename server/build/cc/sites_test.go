package cc_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// withEveryClang runs a test with a FIZZ_CLANG for each plugin that is built.
func withEveryClang(t *testing.T, sources files, test func(t *testing.T, p project, export string)) {
	t.Parallel()
	plugins, err := filepath.Glob(filepath.Join(buildtest.Lib(), "fizz-llvm*.so"))
	require.NoError(t, err)
	require.NotEmpty(t, plugins)
	for _, plugin := range plugins {
		var major int
		_, err := fmt.Sscanf(filepath.Base(plugin), "fizz-llvm%d.so", &major)
		require.NoError(t, err)
		t.Run(fmt.Sprint(major), func(t *testing.T) {
			test(t, newProject(t, sources), fmt.Sprintf("export FIZZ_CLANG=clang-%d; ", major))
		})
	}
}

func TestInlineFunctionsCountOnce(t *testing.T) {
	withEveryClang(t, files{
		"pick.h": `struct Guard { ~Guard(); };
			template <class T> int pick(T x) { switch (x) { case 1: { Guard g; return 5; } case 9: return 7; } return 0; }`,
		"a.cc": "#include \"pick.h\"\nint other(int); int main(int n, char **) { return pick(n) + other(n) - 10; }",
		"b.cc": "#include \"pick.h\"\nGuard::~Guard() {} int other(int n) { return pick(n); }",
	}, func(t *testing.T, p project, export string) {
		for _, script := range []string{"fizz-c++ -O2 -c a.cc; fizz-c++ a.o b.cc -o a", "fizz build -o a a.cc b.cc"} {
			p.sh(export + script + "; ./a")
			sites := p.sites("a")
			require.Len(t, sites, 2, script)
			for _, s := range sites {
				require.Equal(t, []any{"int pick<int>(int)", p.path("pick.h"), 2, true, trace.Equal},
					[]any{s.Function, s.Path, s.Line, s.Case, s.Predicate}, script)
			}
		}
	})
}

func TestLeavingCodeUninstrumented(t *testing.T) {
	withEveryClang(t, files{
		"main.c": `#include "header.h"
			#define BRANCH(name) int name(int x) { if (x) return 1; return 2; }
			__attribute__((no_sanitize("coverage"))) BRANCH(marked) BRANCH(listed) BRANCH(kept)
			int main(int n, char **v) { return inlined(n); }`,
		"header.h":   "static inline int inlined(int x) { if (x) return 1; return 2; }",
		"other.c":    "int other(int x) { if (x) return 1; return 2; }",
		"ignore.txt": "# slow\r\nfun:list*\r\nsrc:*other.c\r\nsrc:*/header.h\r\n",
		"allow.txt":  "src:*other.c\nfun:*\n",
	}, func(t *testing.T, p project, export string) {
		for _, command := range []string{"fizz-cc -o a main.c other.c", "fizz build -o a main.c other.c --"} {
			for flag, want := range map[string][]string{
				"-fsanitize-coverage-ignorelist=ignore.txt": {"kept"},
				"-fsanitize-coverage-allowlist=allow.txt":   {"other"},
			} {
				p.sh(export + command + " " + flag)
				require.Equal(t, want, p.branching("a"), command+" "+flag)
			}
		}
	})
}

func TestStringsOfTheCxxLibraryAreSeen(t *testing.T) {
	p := newProject(t, files{"harness.cc": `#include <string>
		extern "C" int LLVMFuzzerTestOneInput(const char *data, size_t size) {
		  if (std::string(data, size) == "password") abort();
		  return 0;
		}`})
	p.sh("fizz-c++ -O2 -fsanitize=fuzzer harness.cc -o a")
	require.Equal(t, []string{"LLVMFuzzerTestOneInput"}, p.branching("a"))
	require.Equal(t, "password", p.requireFinding("./a"))
}

const faults = `#include <stdlib.h>
#include <string.h>
void leak(void) { char *lost = malloc(9); lost = 0; }
int main(int argc, char **argv) {
  char local[4] = "", *block = calloc(5, 1), dead;
  int numbers[4] = {0}, sum = numbers[argc] * argc + (argc << argc) / argc;
  switch (argv[1][0]) {
    case 'n': *(int *)0 = 1; break;
    case 'r': dead = block[5]; break;
    case 's': local[5] = 1; break;
    case 'c': memcpy(numbers, block, 10); break;
    case 'l': leak();
  }
  free(block);
}`

func TestSanitizersAddNoBranches(t *testing.T) {
	p := newProject(t, files{"faults.c": faults})
	p.sh(`fizz-cc -w faults.c -o plain; fizz build --sanitize address,undefined -o built faults.c
		fizz-cc -w -O1 -fsanitize=address,fuzzer-no-link,undefined faults.c -o wrapped`)
	conditions := func(target string) int {
		return len(slices.DeleteFunc(p.sites(target), func(s program.Site) bool { return !s.Branches }))
	}
	require.Equal(t, []int{5, 5, 5}, []int{conditions("plain"), conditions("built"), conditions("wrapped")})
}

func TestBuildKeepsDeadFaults(t *testing.T) {
	p := newProject(t, files{"faults.c": faults})
	p.sh("fizz build -o plain faults.c; fizz build --sanitize address -o checked faults.c; ./checked x")
	p.requireFails("./plain n; true", "Segmentation fault")
	for input, report := range map[string]string{
		"r": "faults.c:9", "s": "stack-buffer-overflow", "c": "READ of size 10", "l": "leak of 9 byte",
	} {
		p.requireFails("./checked "+input, report)
	}
}

func TestWordsAndFormats(t *testing.T) {
	p := newProject(t, files{"a.c": `#include <assert.h>
		#include <stdio.h>
		#include <string.h>
		const char *keywords[] = {"if", "\xffPNG"}, padded[][8] = {"do"};
		int main(int n, char **argv) {
		  assert(scanf("add %d", &n));
		  printf("message");
		  return strstr(keywords[n], "key") == padded[n];
		}`})
	p.sh("fizz-cc a.c -o a")
	found := executortest.Load(t, p.path("a")).Program
	require.Equal(t, []string{"\xffPNG", "if", "key", "do"}, found.Words)
	require.Equal(t, []string{"add %d"}, found.Formats)
}

func TestOptions(t *testing.T) {
	p := newProject(t, files{"a.c": `#include <getopt.h>
		static const char *letters = "+:ab:c::";
		int main(int n, char **argv) {
		  static struct option table[20] = {{"width", required_argument, 0, 'w'}, {"quiet"}};
		  return getopt_long(n, argv, letters, table, 0) + getopt(n, argv, "z");
		}`})
	p.sh("fizz-cc a.c -o a")
	found := executortest.Load(t, p.path("a")).Program
	require.Equal(t, []string{"--quiet", "--width=", "-a", "-b=", "-c=", "-z"}, found.Options)
}
