package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCampaignThatTestedNothing(t *testing.T) {
	const rest = ` if (n > 9 && d[9] == 'x') sink++; return 0; }`
	for name, c := range map[string]struct{ source, flags, want string }{
		"exit":       {`HARNESS { fputs("no licence", stderr); exit(0);`, "", "(?s)gave up.*--cwd.*no licence"},
		"after size": {`HARNESS { if (n < 4) return 0; if (access("rules", R_OK)) perror("rules"), exit(1);`, "", "(?s)gave up.*rules: No such"},
		"sizes":      {`HARNESS { if (n < 4) return -1; if (n < 40 || n > 900) return 0; if (access("rules", R_OK)) exit(1);`, "", "gave up"},
		"rejected":   {`HARNESS { if (!getenv("UNSET")) return -1;`, "", "rejected every input"},
		"no file":    {`HARNESS { if (!fopen("model", "r")) return perror("model"), 0;`, "", "(?s)gave up.*--cwd.*model: No such"},
		"asleep":     {`HARNESS { while (n && !sink) usleep(1000);`, "--run-time 20ms --max-execs 20", "longer than 20ms"},
		"hung":       {`HARNESS { while (!sink) {}`, "--run-time 20ms --max-execs 20", "longer than 20ms; raise --run-time"},
		"overran":    {`HARNESS { held = malloc(1 << 30);`, "--run-memory 10MiB --max-execs 20", "raise --run-memory"},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, c.source+rest)
			p.harness("")
			require.Regexp(t, c.want, p.fuzz(2, "--max-execs 500 "+c.flags))
			require.Contains(t, p.summary().Untested, "nothing was tested")
		})
	}
}

func TestNoInstrumentedCodeIsNoPass(t *testing.T) {
	p := newProject(t, `HARNESS { if (n > 3) sink++; return 0; }`)
	p.plain(0, "clang -c p.c")
	p.fizz(0, "cc -fsanitize=fuzzer p.o -o t")
	require.Contains(t, p.fuzz(2, "--max-execs 100"), "no run reached instrumented code")
}

func TestStrictProgramIsTested(t *testing.T) {
	p := newProject(t, `int main(void) {
	  for (const char *want = "grammar"; *want; want++) {
	    int c = getchar();
	    if (c == EOF) return 1;
	    if (c == ' ') return 1;
	    if (c == '#') return 1;
	    if (c != *want) return 1;
	  }
	  return sink ? 0 : 1;
	}`)
	p.fizz(0, "build p.c -o t")
	p.fuzz(0, "")
}

func TestProgramThatTurnsItsValuesDownIsTested(t *testing.T) {
	p := newProject(t, `int __VERIFIER_nondet_int(void);
	int main(void) {
	  int x = __VERIFIER_nondet_int();
	  if ((x & 3) == 7) return 0;
	  return 1;
	}`)
	p.fizz(0, "build p.c -o t")
	p.fuzz(0, "--max-execs 500")
}

func TestManyPathsToAMissingFileAreNoTest(t *testing.T) {
	p := newProject(t, `int main(void) {
	  for (int c; (c = getchar()) != EOF;) sink += c == 'a' ? 1 : c == 'b' ? 2 : c == 'c' ? sink : 4;
	  if (!fopen("rules", "r")) return perror("rules"), 1;
	}`)
	p.fizz(0, "build p.c -o t")
	require.Contains(t, p.fuzz(2, "--max-execs 1000"), "rules: No such file")
}

func TestCwd(t *testing.T) {
	p := newProject(t, `int main(int argc, char **argv) {
	  int c = getc(fopen(argv[1], "r"));
	  FILE *key = fopen("key", "r");
	  if (!key) return perror("key"), 1;
	  if (c == getc(key)) abort();
	}`)
	p.put("data/key", "k")
	p.fizz(0, "build p.c -o t")
	require.Contains(t, p.fuzz(2, "--max-execs 500 -- @@"), "key: No such file")
	p.fuzz(1, "--cwd data --stop-at-first -- @@")
	require.Contains(t, p.summary().Findings[0].Replay, "--cwd "+p.path("data"))
	p.fizz(1, "replay --cwd data t fizz-out/findings -- @@")
	require.Equal(t, "k", p.get("data/key"))
	require.Contains(t, p.fuzz(2, "--cwd data/key"), "is not a folder")
}
