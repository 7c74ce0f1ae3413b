package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCrashThatNeedsEarlierInputs(t *testing.T) {
	p := newProject(t, `int opened, closed, calls;
	HARNESS {
	  if (!n) return 0;
	  if (*d == 'o') opened = 1;
	  if (*d == 'c' && opened) closed = 1;
	  if (*d == 'w' && closed) abort();
	  if (*d == 'n' && ++calls == 20) assert(0);
	  return 0;
	}`)
	p.harness("")
	p.fuzz(1, "--max-execs 200000")
	lengths := map[string]int{}
	for _, f := range p.summary().Findings {
		lengths[f.Kind] = len(f.Earlier) + 1
		if f.Kind == "abort" {
			require.Equal(t, "ocw", p.get("fizz-out/"+f.Earlier[0])+p.get("fizz-out/"+f.Earlier[1])+p.get("fizz-out/"+f.Input))
		}
	}
	require.Equal(t, map[string]int{"abort": 3, "assert": 20}, lengths)

	p.fizz(0, "export -o regression.c")
	p.plain(0, "clang p.c regression.c -o regression")
	require.Contains(t, p.plain(1, "./regression"), " 2 failed")

	require.NoError(t, os.Rename(p.path("fizz-out"), p.path("moved")))
	require.Contains(t, p.fizz(1, "replay t moved/findings"), "2 with a new finding")
	p.fizz(1, "fuzz t -o moved --resume"+briefly+"--max-execs 1")
	for _, f := range readSummary(t, p.path("moved")).Findings {
		require.False(t, f.Stale)
	}
}

func TestCrashThatNeverRepeats(t *testing.T) {
	p := newProject(t, `HARNESS {
	  char *block = malloc(4);
	  if (n && *d == 'u' && !unlink(getenv("ONCE"))) sink = block[4];
	  free(block);
	  return 0;
	}`)
	p.harness("-fsanitize=address")
	p.put("once", "")
	p.env = []string{"ONCE=" + p.path("once")}
	p.fuzz(1, "--max-execs 2000")
	f := p.summary().Findings[0]
	require.True(t, f.Unrepeated)
	require.Contains(t, f.Location, "p.c:3")
	require.Contains(t, p.get("fizz-out/findings/"+f.Name+"/stderr"), "AddressSanitizer: heap-buffer-overflow")
	p.fizz(1, "fuzz t --resume"+briefly+"--max-execs 1")
}

func TestCrashThatACutCausedIsNoFinding(t *testing.T) {
	p := newProject(t, `int busy;
	HARNESS {
	  assert(getpid() && !busy++);
	  for (int i = 0; n && *d == 'l' && i < 1000000; i++) sink++;
	  busy--;
	  return 0;
	}`)
	p.harness("")
	p.fuzz(0, "--max-execs 3000 --max-steps 100000")
	require.Positive(t, p.summary().Unconfirmed)
}

func TestProgramThatCrashesOnceByAFile(t *testing.T) {
	p := newProject(t, `int main(int argc, char **argv) {
	  if (getchar() == 'X' && !fopen(argv[1], "r")) fclose(fopen(argv[1], "w")), abort();
	}`)
	p.fizz(0, "build p.c -o t")
	p.fuzz(1, "--max-execs 3000 -- "+p.path("marker"))
	require.True(t, p.summary().Findings[0].Unrepeated)
}
