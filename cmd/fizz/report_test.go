package main

import (
	"fmt"
	"html"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
)

const reportRun = "run --seed 1 --jobs 1 --time 10m --run-time 1m -o out "

// pageText is what a reader of out/report.html sees without its script.
func pageText(t *testing.T) string {
	t.Helper()
	fizz(t, 0, "report out")
	markup := regexp.MustCompile(`(?s)<script.*</script>|<style>.*</style>|<[^>]*>`)
	return html.UnescapeString(markup.ReplaceAllString(contentOf(t, "out/report.html"), ""))
}

func TestReportSaysWhyBranchesWereMissed(t *testing.T) {
	modem := contentOf(t, "../../testdata/report/modem.c")
	inFolder(t, map[string]string{"modem.c": modem})
	fizz(t, 1, reportRun+"--max-execs 60000 modem.c")
	require.NoError(t, os.Rename("modem.c", "moved.c"))
	text := pageText(t)
	for _, want := range []string{
		"baud < 100 never true: closest 104", "modem.c:12 · guards 2 lines and 2 branch outcomes", "case 9 never taken: closest 4",
		"word[0] == 'a' never true: closest '_'", `strcmp(word, "ATDt") == 0 never true: closest "ATD_"`,
		"gain >= 2.0f never true: closest 1.5", "int 30", " replay ",
	} {
		require.Contains(t, text, want)
	}

	b := startBrowser(t)
	b.open("out/report.html", "/modem.c:13")
	require.Regexp(t, "step % 2.*not seen to run.*Behind baud < 100.*never true", b.text("#panel"))
	b.follow("#panel section a")
	require.Regexp(t, `baud < 100.*Closest104.*char .*int 1From.*solver made.*false.*test-suite/test-\d+\.xml`, b.text("#panel"))
	b.press("n")
	require.Equal(t, "case 9", b.text("#panel h3"))
	b.press("k")
	require.Contains(t, b.text(".chosen"), "case 1:")
	b.follow("#findings summary a")
	require.Contains(t, b.text(".chosen"), "reach_error();")

	t.Log("users' text stays text")
	const evil = `</script></pre><img src=x onerror=alert(1)>`
	const name = `"><img>'&#%41.c`
	require.NoError(t, os.WriteFile(name, []byte("\xef\xbb\xbf#include <stdio.h>\r\n#include <string.h>\r\n"+
		"int main(void) { // \xe9 \u202e <!--\r\n\tchar s[2] = {__VERIFIER_nondet_char(), 0};\r\n"+
		"\tif (!strcmp(s, \""+evil+"\")) return 1;\r\n"+
		"\tfputs(\"\\033[2J"+evil+"\", stderr); reach_error();\r\n}"), 0o666))
	fizz(t, 1, "run --max-execs 2000 --jobs 1 --run-time 1m -o hostile "+name)
	fizz(t, 0, "report hostile")
	b.open("hostile/report.html", "")
	b.follow("#missed li a")
	require.Equal(t, []any{0.0, 4.0}, b.eval("[document.images.length, document.scripts.length]"))
	require.Equal(t, "fizz "+name, b.text("h1"))
	require.Equal(t, `strcmp(s, "`+evil+`")`, b.text("#panel h3"))
	require.Equal(t, `int main(void) { // \xe9 \u202e <!--`, b.text("#line-3 code"))
	require.Contains(t, b.text("#findings details details pre"), `\x1b[2J`+evil)
	require.Empty(t, b.problems)

	t.Log("genhtml agrees with the summary")
	require.NoError(t, os.Rename("moved.c", "modem.c"))
	out, err := exec.Command("genhtml", "--branch-coverage", "-o", "html", "out/coverage.info").CombinedOutput()
	require.NoError(t, err, "%s", out)
	require.NotContains(t, string(out), "WARNING")
	c := readSummary(t, "out").Coverage
	require.Contains(t, string(out), fmt.Sprintf("(%d of %d branches)", c.BranchesCovered, c.Branches))
}

const belowProgram = "int main(void) {\n  int x = __VERIFIER_nondet_uchar() + 104;\n  if (x < 100) return 1;\n  return 0;\n}\n"

func TestReportFollowsLineMarkersAndKeepsOnlySources(t *testing.T) {
	inFolder(t, map[string]string{
		"secret.h": "top secret\n",
		"task.i":   "# 1 \"gone.c\"\nunsigned char __VERIFIER_nondet_uchar(void);\n# 40 \"secret.h\" 1\n" + belowProgram,
	})
	fizz(t, 0, reportRun+"--strategy paper --max-execs 500 task.i")
	text := pageText(t)
	require.Contains(t, text, "x < 100 never true: closest 104")
	require.Contains(t, text, "task.i:6")
	l, err := output.ReadLedger("out")
	require.NoError(t, err)
	for _, s := range l.Sources {
		require.NotContains(t, string(s.Text), "top secret")
	}
}

func TestReportClaimsOnlyWhatThePassKnows(t *testing.T) {
	inFolder(t, map[string]string{"p.c": `unsigned char __VERIFIER_nondet_uchar(void);
enum { limit = 300 };
int g;
static void unrelated(int n) { if (n > 1) g++; }
static void hooked(void) { if (g > 2) g++; }
void (*volatile other)(int) = unrelated, (*volatile hook)(void) = hooked;
int main(void) {
  int c = __VERIFIER_nondet_uchar(), COPY = c;
  unsigned high = c | 0xffffff00, plain = high & ~1u, odd = 0xffffff01;
  if (c != COPY) g++;
  if (c == limit) hook();
  if (high - 256 == 4294967290u) g++;
  if ((plain & 0xffffff01) == odd) g++;
  if (c + 1 > 9) g++;
  return 0;
}`})
	fizz(t, 0, reportRun+"--max-execs 20000 p.c")
	text := pageText(t)
	require.Regexp(t, `c != COPY never true: closest \d+ != \d+`, text)
	require.Contains(t, text, "c == limit never true: closest 255")
	require.Contains(t, text, "p.c:11 · guards perhaps 1 line, 2 branch outcomes and 1 function (uncertain)")
	require.Contains(t, text, "never true: closest 4294967039")
	require.Contains(t, text, "never true: closest 0xffffff00 == 0xffffff01")

	t.Log("a ledger of the first release has none of these facts, and no functions or steps")
	ageLedger(t, "out")
	text = pageText(t)
	require.Contains(t, text, "c == limit never true: closest 255 == 300")
	require.Contains(t, text, "p.c:11 · guards perhaps 1 line, 2 branch outcomes and 1 function (uncertain)")
	require.Contains(t, text, "from the first release")
	require.NotContains(t, text, "0 lines", "it does not know the lines without a condition")
}

// ageLedger leaves of a folder's ledger what the first release wrote.
func ageLedger(t *testing.T, folder string) {
	facts := regexp.MustCompile(`,"(left_constant|right_constant|sign|width|strings|guard_certain)":[^,}]*|,"functions":.*\]`)
	path := folder + "/ledger.json"
	require.NoError(t, os.WriteFile(path, []byte(facts.ReplaceAllString(contentOf(t, path), "")), 0o666))
}

func TestReportTellsWhereRunsEnded(t *testing.T) {
	inFolder(t, map[string]string{"p.c": `int __VERIFIER_nondet_int(void); void exit(int);
int g, *volatile nowhere;
static void check(int ok) { if (ok) exit(0); }
int main(void) {
  unsigned char x = __VERIFIER_nondet_int();
  if (x == 9) {
    *nowhere = 1;
    g++;
    return 1;
  }
  check(x < 300); if (x == 4) g++;
  return 0;
}`})
	fizz(t, 1, reportRun+"--max-execs 3000 p.c")
	require.Contains(t, pageText(t), "p.c:3 · guards 1 line and 2 branch outcomes")
	lines := readTracefile(t, contentOf(t, "out/coverage.info"))["p.c"].lines
	require.Equal(t, map[int]bool{3: true, 4: true, 5: true, 6: true, 7: true, 8: false, 9: false, 11: false, 12: false}, lines)

	for version, want := range map[string]string{"1": "\nFN:4,main\n", "2": "\nFN:4,12,main\n"} {
		fizz(t, 0, "report out --lcov-version "+version)
		require.Contains(t, contentOf(t, "out/coverage.info"), want)
	}
}

func TestReportFollowsExceptionsAndLambdas(t *testing.T) {
	inFolder(t, map[string]string{"p.cc": `int g;
static void check(int c) { if (c == 'x') throw c; }
extern "C" int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {
  auto never = [] {
    g += 2;
  };
  try {
    check(size ? data[0] : 0);
  } catch (int) {
    g++;
  } catch (...) {
    g--;
  }
  if (size && data[0] + 1 > 300) never();
  return 0;
}`})
	fizz(t, 0, "c++ -O1 -fsanitize=fuzzer p.cc -o p")
	fizz(t, 0, "fuzz --seed 1 --jobs 1 --time 10m --run-time 1m --max-execs 3000 -o out p")
	require.Contains(t, pageText(t), "p.cc:14 · guards 2 lines and 1 function")
	lines := readTracefile(t, contentOf(t, "out/coverage.info"))["p.cc"].lines
	require.Equal(t, []bool{false, true, false}, []bool{lines[5], lines[10], lines[12]})
}

func TestReportOfCodeThatIsNotWatched(t *testing.T) {
	inFolder(t, map[string]string{"plain.c": "void notify(void);\nvoid pump(void) { notify(); }", "p.c": `int g; void pump(void);
void notify(void) { g++; }
static void scale(int mode) {
  if (mode == 999)
    g += 5;
}
int LLVMFuzzerInitialize(int *argc, char ***argv) { if (*argc > 0) scale(999); return 0; }
int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {
  pump();
  scale(1);
  if (size == 1ul << 40) g--;
  return 0;
}`})
	shellOutput(t, "clang -c plain.c")
	fizz(t, 0, "cc -fsanitize=fuzzer p.c plain.o -o p")
	fizz(t, 0, "fuzz --seed 1 --jobs 1 --time 10m --run-time 1m --max-execs 100 -o out p")
	text := pageText(t)
	require.Contains(t, text, "mode == 999 never true after start-up: closest 1")
	require.Contains(t, text, "size == 1ul << 40 never true: closest")
	require.Contains(t, text, "Functions not seen to run")
	require.Regexp(t, `"name":"notify"[^{]*\{"t":"No code that was built with fizz calls`, contentOf(t, "out/report.html"))
}

func TestReportLetsNoTargetVouchForAnother(t *testing.T) {
	inFolder(t, map[string]string{"p.c": `int g;
void shared(int v) { if (v > 0) __builtin_trap(); }
static void callback(void) { shared(0); }
void (*volatile hook)(void) = callback;
int LLVMFuzzerTestOneInput(const unsigned char *data, unsigned long size) {
  CALL;
  return 0;
}`})
	const fuzz = "fuzz --seed 1 --jobs 1 --time 10m --run-time 1m --max-execs 100 -o "
	fizz(t, 0, "cc -fsanitize=fuzzer -DCALL=g++ p.c -o idle_fuzzer")
	fizz(t, 0, fuzz+"idle idle_fuzzer")
	fizz(t, 0, "cc -fsanitize=fuzzer -DCALL=shared(size) p.c -o busy_fuzzer")
	fizz(t, 1, fuzz+"busy busy_fuzzer")
	fizz(t, 0, "report idle busy")
	want := map[string]bool{"shared": true, "callback": false, "LLVMFuzzerTestOneInput": true}
	require.Equal(t, want, readTracefile(t, contentOf(t, "coverage.info"))["p.c"].functions)
}

func TestReportAfterResume(t *testing.T) {
	program := "unsigned char __VERIFIER_nondet_uchar(void);\n" + belowProgram
	inFolder(t, map[string]string{"p.c": program})
	attempts := func() uint32 {
		l, err := output.ReadLedger("out")
		require.NoError(t, err)
		return l.Sites[0].Outcomes[1].Attempts
	}
	fizz(t, 0, reportRun+"--max-execs 20000 p.c")
	before := attempts()
	require.NotZero(t, before)

	require.NoError(t, os.WriteFile("p.c", []byte("edited"), 0o666))
	fizz(t, 0, "fuzz --resume --jobs 1 --max-execs 1 -o out out/target")
	require.GreaterOrEqual(t, attempts(), before)
	require.Contains(t, pageText(t), "x < 100 never true: closest 104")

	require.NoError(t, os.WriteFile("p.c", []byte(strings.Replace(program, "104", "130", 1)), 0o666))
	fizz(t, 0, reportRun+"--resume --max-execs 30000 p.c")
	require.Contains(t, pageText(t), "x < 100 never true: closest 130")
}

func TestReportOfOddFolders(t *testing.T) {
	inFolder(t, map[string]string{"p.c": buggyProgram, "mine.html": "mine"})
	_, stderr := fizz(t, 2, "report .")
	require.Contains(t, stderr, "holds no results")
	fizz(t, 1, reportRun+"--max-execs 5000 p.c")

	_, stderr = fizz(t, 2, "report out -o mine.html")
	require.Contains(t, stderr, "--overwrite")
	require.Equal(t, "mine", contentOf(t, "mine.html"))
	fizz(t, 0, "report out -o mine.html --overwrite")
	fizz(t, 0, "report out -o mine.html")
	_, stderr = fizz(t, 2, "report out --sarif both --markdown ./both")
	require.Contains(t, stderr, "named for two outputs")
	_, stderr = fizz(t, 2, "report out --root p.c")
	require.Contains(t, stderr, "not a directory")
	require.NoError(t, os.Symlink("out", "latest"))
	stdout, _ := fizz(t, 0, "report out latest")
	require.Equal(t, "out/report.html\nout/coverage.info\n", stdout, "one folder under two names counts once")

	require.NoError(t, os.WriteFile("out/ledger.json", []byte(`{"format":1,"sites":[{"source":3}]}`), 0o666))
	_, stderr = fizz(t, 0, "report out")
	require.Contains(t, stderr, "ledger.json is damaged")
	require.NoError(t, os.Remove("out/ledger.json"))
	text := pageText(t)
	for _, want := range []string{"has no ledger", "2 of 2 branches", "int 77777"} {
		require.Contains(t, text, want)
	}
	stdout, _ = fizz(t, 0, "export out")
	require.Contains(t, stdout, "p.c out/export/regression.c")
}
