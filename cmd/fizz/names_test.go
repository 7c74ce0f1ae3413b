package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInputNameAndMarksInsideAnArgument(t *testing.T) {
	p := newProject(t, `int main(int argc, char **argv) {
	  const char *dot = strrchr(argv[1], '.');
	  FILE *file = *argv[1] == '@' && !strcmp(dot, ".tile") ? fopen(argv[1] + 1, "r") : NULL;
	  if (!file || strncmp(argv[2], "--a=", 4) || !strstr(argv[2], ",/") == !strstr(argv[2], ",./")) return 1;
	  if (fgetc(file) == 'T') abort();
	  fclose(file);
	}`)
	p.fizz(0, "cc p.c -o t")
	p.fuzz(1, "--stop-at-first --input-name a.tile -- @@@ --a=@@,@@")
	finding := p.summary().Findings[0]
	require.Contains(t, finding.Replay, "--input-name a.tile")
	p.fizz(1, "replay --input-name a.tile t fizz-out/findings -- @@@ --a=@@,@@")
	p.fizz(0, "replay t fizz-out/findings -- @@@ --a=@@,@@")
	require.Contains(t, p.fizz(1, "fuzz t --resume"+briefly+"--max-execs 1"), "going on with the campaign's --input-name a.tile")
	require.False(t, p.summary().Findings[0].Stale)
	require.Contains(t, p.fuzz(2, "--input-name ../a -- @@"), "give one without a folder")

	p.fizz(0, "export fizz-out --format c -o tests.c")
	p.plain(0, "cc p.c tests.c -o regression")
	require.Contains(t, p.plain(1, "./regression"), "FAIL")
}

func TestSyncTakesEveryNameOfAFL(t *testing.T) {
	p := newProject(t, `HARNESS {
	  if (n == 1 && *d == '1') abort();
	  if (n == 1 && *d == '2') abort();
	  if (n == 1 && *d == '3') abort();
	  if (n == 1 && *d == '4') abort();
	  assert(n != 5);
	  return 0;
	}`)
	for name, content := range map[string]string{
		"crashes/id:000000,sig:06": "1", "queue/id_000001.png": "2", "crashes/README.txt": "notes",
		"crashes/77de68daecd823babbb58edb1c8e14d7106e83bb": "3", "queue/1b6453892473a467d07372d45eb05abc2031647a.png": "4",
	} {
		p.put("afl/main/"+name, content)
	}
	p.harness("")
	p.fuzz(1, "--max-execs 1 --sync afl")
	require.Equal(t, []string{"abort", "abort", "abort", "abort"}, p.labels())
}

func TestTaskWithPatternsAndTestCovsRarerFunctions(t *testing.T) {
	p := newProject(t, "")
	p.put("a [1]/src/main.c", `unsigned __VERIFIER_nondet_U32(void);
	const char *__VERIFIER_nondet_string(void);
	int is_key(const char *);
	int main(void) { if (is_key(__VERIFIER_nondet_string()) && __VERIFIER_nondet_U32() == 77) reach_error(); }`)
	p.put("a [1]/src/key.c", `int strcmp(const char *, const char *); int is_key(const char *s) { return !strcmp(s, "a<b&c"); }`)
	p.put("a [1]/src/.#key.c", "an editor's lock")
	const task = "format_version: '2.0'\noptions: {language: C, data_model: LP64}\ninput_files: "
	p.put("a [1]/p.yml", task+"['s*/[!k]*.c', 'src/*.c']")
	p.put("none.yml", task+"'*.i'")
	run := command(p.T, "run --goal error"+briefly)
	run.Args = append(run.Args, "a [1]/p.yml")
	p.finish(1, run)
	test := "fizz-out/findings/" + p.summary().Findings[0].Name + "/test.xml"
	require.Regexp(t, `"char \*">a&lt;b&amp;c</input>\s*<input type="unsigned int">77<`, p.get(test))
	p.fizz(1, "replay fizz-out/target "+test)
	require.Contains(t, p.fizz(2, "run none.yml -o other"), `no file matches "*.i"`)
}
