package main

import (
	"html"
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/output"
)

const reportRun = "run --seed 1 --jobs 1 --time 10m --run-time 1m -o out "

func fileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// pageText is what a reader of out/report.html sees without its script.
func pageText(t *testing.T) string {
	t.Helper()
	fizz(t, 0, "report out")
	markup := regexp.MustCompile(`(?s)<script.*</script>|<style>.*</style>|<[^>]*>`)
	return html.UnescapeString(markup.ReplaceAllString(fileText(t, "out/report.html"), ""))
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

func TestReportOfOddFolders(t *testing.T) {
	inFolder(t, map[string]string{"p.c": buggyProgram, "mine.html": "mine"})
	_, stderr := fizz(t, 2, "report .")
	require.Contains(t, stderr, "holds no results")
	fizz(t, 1, reportRun+"--max-execs 5000 p.c")

	_, stderr = fizz(t, 2, "report out -o mine.html")
	require.Contains(t, stderr, "--overwrite")
	require.Equal(t, "mine", fileText(t, "mine.html"))
	fizz(t, 0, "report out -o mine.html --overwrite")
	fizz(t, 0, "report out -o mine.html")

	require.NoError(t, os.WriteFile("out/ledger.json", []byte(`{"format":1,"sites":[{"source":3}]}`), 0o666))
	_, stderr = fizz(t, 0, "report out")
	require.Contains(t, stderr, "ledger.json is damaged")
	require.NoError(t, os.Remove("out/ledger.json"))
	text := pageText(t)
	for _, want := range []string{"has no ledger", "2 of 2 branches", "int 77777"} {
		require.Contains(t, text, want)
	}
	stdout, _ := fizz(t, 0, "export out")
	require.Contains(t, stdout, "p.c out/export/regression.c")
}
