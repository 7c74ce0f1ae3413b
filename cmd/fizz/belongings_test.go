package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestArgumentsReachTheTargetAsTyped(t *testing.T) {
	p := newProject(t, `int first(const char *path) { FILE *f = fopen(path, "r"); return f ? getc(f) : 0; }
	int main(int argc, char **argv) {
	  int as_typed = !strcmp(argv[1], "docs") && !strcmp(argv[2], "--rules=../rules") && !strcmp(argv[3], "./logs/out");
	  int fresh = first("docs/deep/page") == 'p' && first("../rules") == 'r' && first(argv[3]) == 'o';
	  fputs("x", fopen(argv[3], "w"));
	  fputs("x", fopen("docs/index", "w"));
	  if (as_typed && fresh && first(argv[4]) == '!') abort();
	}`)
	p.fizz(0, "build p.c -o t")
	users := map[string]string{"rules": "r", "in/docs/deep/page": "p", "in/docs/index": "i", "in/logs/out": "o"}
	for name, content := range users {
		p.put(name, content)
	}
	inner := &project{T: t, folder: p.path("in")}
	inner.fizz(1, "fuzz ../t --stop-at-first"+briefly+"-- docs --rules=../rules ./logs/out @@")
	for name, content := range users {
		require.Equal(t, content, p.get(name))
	}
}

func TestLongImportsRunWhole(t *testing.T) {
	p := newProject(t, `HARNESS { if (n > 200 && d[200] == '!') abort(); return 0; }`)
	p.harness("")
	p.put("afl/main/crashes/id:000000", strings.Repeat("!", 300))
	p.put("afl/main/queue/id:000000", "")
	for _, from := range []string{"--corpus afl/main/crashes", "--sync afl"} {
		p.fuzz(1, "--max-len 10 --max-execs 10 "+from)
		require.Len(t, p.get("fizz-out/"+p.summary().Findings[0].Input), 201)
	}
}

func TestPercentSignInTheFolder(t *testing.T) {
	p := newProject(t, `int main(void) { assert(__VERIFIER_nondet_int()); }`)
	p.put("a%2Fb %s/p.c", p.get("p.c"))
	inner := &project{T: t, folder: p.path("a%2Fb %s")}
	inner.fizz(1, "run p.c"+briefly)
}

func TestOutputFolderIsFreshInEveryRun(t *testing.T) {
	p := newProject(t, `int main(int argc, char **argv) {
	  assert(open(argv[1], O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0);
	  if (getchar() == 'x') sink++;
	}`)
	p.put("out/old", "mine")
	p.fizz(0, "build p.c -o t")
	p.fuzz(0, "--max-execs 200 -- out/new")
	require.NoFileExists(t, p.path("out/new"))
}
