package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
)

var replayedBug = regexp.MustCompile(`(?m)^  finding +([\w.+-]+).*\n  id +(\S+)$`)

// replayed returns the name and the id of the bug that each input shows.
func replayed(t *testing.T, target string, inputs ...string) (names, ids []string) {
	t.Helper()
	line := "replay " + target
	for i, input := range inputs {
		path := "input" + strconv.Itoa(100+i)
		require.NoError(t, os.WriteFile(path, []byte(input), 0o666))
		line += " " + path
	}
	stdout, _ := fizz(t, statusFindings, line)
	for _, match := range replayedBug.FindAllStringSubmatch(stdout, -1) {
		names, ids = append(names, match[1]), append(ids, match[2])
	}
	require.Len(t, ids, len(inputs), stdout)
	return names, ids
}

func distinct(ids []string) int {
	set := map[string]bool{}
	for _, id := range ids {
		set[id] = true
	}
	return len(set)
}

func runTool(t *testing.T, line string) {
	t.Helper()
	words := strings.Fields(line)
	log, err := exec.CommandContext(t.Context(), words[0], words[1:]...).CombinedOutput()
	require.NoError(t, err, "%s", log)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
}

// harnessOf has a line for each statement, from line 101. The first runs if the input starts with a, and so on.
func harnessOf(top string, statements ...string) string {
	text := top + strings.Repeat("\n", 99-strings.Count(top, "\n")) + "int LLVMFuzzerTestOneInput(const unsigned char *d, unsigned long n) {\n"
	for i, statement := range statements {
		text += "  if (n > 1 && d[0] == '" + string(rune('a'+i)) + "') { " + statement + "; }\n"
	}
	return text + "  return 0;\n}\n"
}

const cHeaders = "#include <assert.h>\n#include <stdarg.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"

func TestCallerOfReporterIsBlamed(t *testing.T) {
	reporters := []string{
		`stop("x")`, `moan("x")`, `insist(d[1] != '!', "x")`, `demand(d[1] != '!')`, `same(d[1], 0)`, `say(3, "%d", 1)`,
		`leave(1)`, `sure(d[1] != '!')`, `Note() << "x"`, `Log(2) << "x"`, `raise_it()`, `equal<int>(d[1], 0)`, `return give_up()`,
	}
	inFolder(t, map[string]string{
		"far.c": cHeaders + `void finish(const char *m) { if (m) puts(m); abort(); }
void insist(int ok, const char *m) { static int count; count++; if (__builtin_expect(!ok, 0)) { puts(m); finish(m); } }`,
		"p.cc": harnessOf(cHeaders+`extern "C" { void finish(const char *), insist(int, const char *); }
int dump_core = 1;
static inline void stop(const char *m) { for (; *m; m++) putchar(*m); __builtin_trap(); }
static void moan(const char *m) { fflush(stdout); finish(m); }
static void demand(bool ok) { insist(ok, "demand"); }
static void same(int a, int b) { if (a != b) moan("differ"); }
static void say(int level, const char *f, ...) { va_list a; va_start(a, f); vprintf(f, a); va_end(a); if (level > 2) abort(); }
static void leave(int status) { if (dump_core) abort(); exit(status); }
static void sure(int ok) { assert(ok); }
struct Note { Note &operator<<(const char *) { return *this; } [[noreturn]] ~Note() { abort(); } };
struct Log { int level; Log(int l) : level(l) {} Log &operator<<(const char *) { return *this; } ~Log() { if (level == 2) abort(); } };
static void raise_it() { throw 1; }
template <class T> void equal(const T &a, const T &b) { if (a != b) abort(); }
static int refuse() { abort(); return 1; } static int give_up() { return refuse(); }
static void parse_error(int a, int b) { if (a == '!') abort();
  if (b == '?') abort(); }
static void bounded(int a) { assert(a != '!'); }
static void use(const unsigned char *p) { assert(p); putchar(*p); }
extern "C"`, append(reporters, "parse_error(d[1], 0)", "parse_error(0, d[1] + 30)", "bounded(d[1])", "use(d[1] == '!' ? 0 : d)")...),
	})
	var inputs []string
	for i := range len(reporters) + 4 {
		inputs = append(inputs, string(rune('a'+i))+"!")
	}
	var idsOfBuilds [][]string
	for _, flags := range []string{"-O0 -g", "-O2 -fsanitize=undefined"} {
		fizz(t, 0, "cc -c far.c "+flags)
		fizz(t, 0, "c++ -w -fsanitize=fuzzer p.cc far.o -o t "+flags)
		names, ids := replayed(t, "t", inputs...)
		for i, reporter := range reporters {
			require.Contains(t, names[i], "-p.cc-"+strconv.Itoa(101+i)+"-", "%s, %s", reporter, flags)
		}
		require.Equal(t, []string{"abort-p.cc-20-55", "abort-p.cc-21-17", "assert-p.cc-22-30", "assert-p.cc-23-43"}, names[len(reporters):])
		require.Equal(t, len(inputs), distinct(ids))
		idsOfBuilds = append(idsOfBuilds, ids)
	}
	require.Equal(t, idsOfBuilds[0], idsOfBuilds[1])
}

func TestReportersBehindOneCallAreToldApart(t *testing.T) {
	inFolder(t, map[string]string{"p.c": harnessOf(cHeaders+`static void one(void) { abort(); }
static void two(void) { abort(); }
void (*table[])(void) = {one, two};
static void never_returns(int c) { if (c == 'x') abort(); if (c == 'y') abort(); exit(1); }`, "table[d[1] & 1]()", "never_returns(d[1])")})
	fizz(t, 0, "build p.c")
	_, ids := replayed(t, "p.fizz", "a0", "a1", "bx", "by")
	require.Equal(t, 4, distinct(ids))
}

func TestLastCallOfAFunctionKeepsItsPlace(t *testing.T) {
	inFolder(t, map[string]string{
		"far.c": cHeaders + "void tell(const char *m) { abort(); }\nvoid need(int ok) { if (!ok) abort(); }",
		"p.c": harnessOf(cHeaders+`void tell(const char *), need(int);
char *volatile none;
static void told(int c) { if (c == 'x') tell("x"); else tell("y"); }
static void needed(int c) { if (c == 'x') need(c < 0); else need(c < 1); }
static long measured(int c) { if (c == 'x') return strlen(none); return strlen(none + 1); }
void (*one)(int) = told, (*two)(int) = needed;
long (*three)(int) = measured;`, "one(d[1])", "two(d[1])", "return three(d[1])"),
	})
	fizz(t, 0, "cc -O2 p.c far.c -o t")
	_, ids := replayed(t, "t", "ax", "ay", "bx", "by", "cx", "cy")
	require.Equal(t, 6, distinct(ids))
}

func TestBugsAreToldApartHoweverTheyAreBuilt(t *testing.T) {
	inFolder(t, map[string]string{
		"lib.c": cHeaders + `volatile int *volatile none, *volatile nil;
void quit(void) { abort(); }
static inline void put(void) { *none = 1; }
void first(void) { put(); none = 0; }
void either(int c) { if (c == 'x') *none = 2; else *nil = 2; }
void limit(int c) { if (c == 'x') quit(); if (c == 'y') quit(); none = 0; }
void second(void) { none = 0; put(); }`,
		"p.c": harnessOf("void quit(void), first(void), second(void), either(int), limit(int);",
			"quit()", "quit()", "either(d[1])", "limit(d[1])", "first()", "second()"),
	})
	inputs := []string{"a.", "b.", "cx", "cy", "dx", "dy", "e."}
	fizz(t, 0, "cc -c p.c")
	fizz(t, 0, "cc -g p.o lib.c -o t")
	wantNames, wantIDs := replayed(t, "t", append(inputs, "f.")...)
	require.Equal(t, len(inputs), distinct(wantIDs))
	for _, flags := range []string{"-O2 -g0 -s", "-O2 -g -gsplit-dwarf -gno-column-info -Wl,-s", "-O1 -static"} {
		fizz(t, 0, "cc -Werror -c lib.c "+strings.Replace(flags, "-Wl,-s", "", 1))
		fizz(t, 0, "cc -Werror p.o lib.o -o t "+flags)
		names, ids := replayed(t, "t", append(inputs, "f.")...)
		require.Equal(t, wantNames, names, flags)
		require.Equal(t, wantIDs, ids, flags)
	}

	for _, compiler := range []string{"gcc -g", "gcc", "clang -g"} {
		runTool(t, compiler+" -c lib.c")
		fizz(t, 0, "cc p.o lib.o -o t")
		_, ids := replayed(t, "t", inputs...)
		require.Equal(t, len(inputs), distinct(ids), compiler)
	}
	fizz(t, 0, "cc -static p.o lib.o -o t")
	runTool(t, "strip t")
	_, ids := replayed(t, "t", inputs...)
	require.Equal(t, len(inputs), distinct(ids))
}

func TestRecursionIsOneBug(t *testing.T) {
	inFolder(t, map[string]string{"p.c": harnessOf(`static int value(int);
static int array(int c) { return value(c) + 1; }
static int object(int c) { return value(c) + 2; }
static int value(int c) { return c == '[' ? array(c) : object(c); }
static int node(int);
static int add(int c) { return node(c) + 1; }
static int negate(int c) { return node(c) + 2; }
static int (*visitors[])(int) = {add, negate};
static int node(int c) { return visitors[c & 1](c); }`, "value(d[1])", "node(d[1])")})
	fizz(t, 0, "cc p.c -o t")
	_, ids := replayed(t, "t", "a[", "a{", "b0", "b1")
	require.Equal(t, []string{ids[0], ids[0], ids[2], ids[2]}, ids)
	require.NotEqual(t, ids[0], ids[2])
}

func TestKnownTellsFilesApartInAnotherCheckout(t *testing.T) {
	inFolder(t, nil)
	build := func(checkout, top, flags string) {
		for _, folder := range []string{"zip", "tar"} {
			writeFile(t, checkout+"/"+folder+"/src/read.c",
				top+"#include <assert.h>\nstatic void head(int c) {\n  assert(c < 'x');\n}\nvoid "+folder+"(int c) { head(c); }\n")
		}
		writeFile(t, checkout+"/p.c", harnessOf("void zip(int);\n__attribute__((weak)) void tar(int);", "zip(d[1])", "tar(d[1])"))
		fizz(t, 0, "cc -O1 -o t "+checkout+"/p.c "+checkout+"/zip/src/read.c "+flags)
	}
	build("one", "", "")
	fizz(t, statusFindings, "fuzz t -o old"+withSeeds(t, "az")+" --stop-at-first"+budget+"1")
	writeFile(t, "zip", "az")
	writeFile(t, "tar", "bz")

	build("two", "\n\n", "two/tar/src/read.c")
	fizz(t, 0, "replay t zip --known old")
	fizz(t, statusFindings, "replay t tar --known old")
	_, ids := replayed(t, "t", "az", "bz")
	build("three", "\n", "three/tar/src/read.c")
	_, again := replayed(t, "t", "az", "bz")
	require.Equal(t, ids, again)
}

func TestKnownWithoutTheSource(t *testing.T) {
	source := harnessOf("static int part(int a, int b) {\n  if (b == 'x') return 1 / (a - '0');\n  return 0;\n}", "return part(d[1], 'x')")
	inFolder(t, map[string]string{"p.c": source})
	fizz(t, statusFindings, "run p.c -o old"+withSeeds(t, "a0")+" --stop-at-first"+budget+"1")
	for edited, status := range map[string]int{"\n" + source: 0, strings.Replace(source, "b == 'x'", "b != 'y'", 1): statusFindings} {
		writeFile(t, "p.c", edited)
		fizz(t, 0, "build p.c")
		require.NoError(t, os.Remove("p.c"))
		fizz(t, status, "replay p.fizz seeds --known old")
	}
}

// The release that made the first kind of id wrote the fixture, from its p.c and q.c.
func TestFirstIDsStillMatch(t *testing.T) {
	fixture, err := filepath.Abs("../../testdata/findings/first-ids")
	require.NoError(t, err)
	inFolder(t, nil)
	require.NoError(t, os.CopyFS(".", os.DirFS(fixture)))
	writeFile(t, "p.c", "\n"+contentOf(t, "p.c"))
	fizz(t, 0, "cc -O1 p.c q.c -o t")
	for _, known := range []string{"out", "known.txt"} {
		fizz(t, 0, "replay t out/findings --known "+known)
	}

	// Each of these had the id of a bug that is known.
	writeFile(t, "other-caller", "e!")
	writeFile(t, "other-file", "f!")
	fizz(t, statusFindings, "replay t other-caller --known out")
	fizz(t, statusFindings, "replay t other-file --known out --known known.txt")

	old := readSummary(t, "out")
	fizz(t, 0, "fuzz t -o out --resume --known known.txt"+budget+"1")
	resumed := readSummary(t, "out")
	require.Equal(t, findingNames(old), findingNames(resumed))
	for _, f := range resumed.Findings {
		require.True(t, f.Known && !f.Stale, f.Name)
		require.Equal(t, contentOf(t, fixture, "out", f.Input), contentOf(t, "out", f.Input))
		require.FileExists(t, filepath.Join("out/findings", f.Name, output.DescriptionFile))
	}
	fizz(t, 0, "replay t out/findings --known out")
}
