package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFailOn(t *testing.T) {
	p := newProject(t, `APART void idle(void) { for (int i = 0; i < 99; i++) sink = i; }
	HARNESS {
	  if (!n) return 0;
	  if (*d == 'a') while (n) idle();
	  if (*d == 'b') while (n) idle();
	  if (*d == 'm') held = malloc(1 << 30);
	  if (*d == 'M') held = calloc(1 << 15, 1 << 15);
	  if (*d == 'x') exit(0);
	  if (*d == 'X') exit(3);
	  return 0;
	}`)
	p.harness("")
	const limits = "--max-execs 3000 --run-time 50ms --run-memory 64MiB "
	p.fuzz(0, limits)
	require.Empty(t, p.summary().Exits)

	p.fuzz(1, limits+"--fail-on hang,memory,exit")
	s := p.summary()
	var lines []string
	for _, f := range s.All() {
		lines = append(lines, f.Kind+" "+f.Location[:len("p.c:0")])
	}
	require.ElementsMatch(t, []string{"hang p.c:4", "hang p.c:5", "memory p.c:6", "memory p.c:7", "exit p.c:8", "exit p.c:9"}, lines)
	const replay = "replay --run-time 50ms --run-memory 64MiB t "
	for kind, folder := range map[string]string{"hang": "hangs", "memory": "memory", "exit": "exits"} {
		p.fizz(0, replay+"fizz-out/"+folder)
		require.Contains(t, p.fizz(1, replay+"fizz-out/"+folder+" --fail-on "+kind), "2 with a new finding")
	}
	p.fizz(0, replay+"fizz-out --fail-on hang,memory,exit --known fizz-out")
	p.fizz(0, replay+"fizz-out/corpus --fail-on hang,memory,exit")
	require.Contains(t, p.fuzz(2, "--fail-on hangs"), "hang,memory,exit")
}

func TestFailOnTheStatusOfMain(t *testing.T) {
	p := newProject(t, `int main(void) { int c = getchar(); if (c == 'a') return 4; if (c == 'b') exit(5); if (c == 'c') exit(0); }`)
	p.fizz(0, "build p.c -o t")
	p.fuzz(1, "--fail-on exit --max-execs 3000")
	require.Len(t, p.summary().Exits, 2)
	require.Contains(t, p.fizz(1, "replay --fail-on exit t fizz-out/exits"), "exit status 4")
}

func TestCorpusHoldsNoCrash(t *testing.T) {
	p := newProject(t, `HARNESS { if (n > 1 && d[0] == 'c') { if (d[1] == 'r') abort(); assert(d[1] != 's'); } return 0; }`)
	p.harness("")
	p.fuzz(1, "")
	require.Contains(t, p.fizz(0, "replay t fizz-out/corpus"), "0 with a new finding")
	require.Equal(t, p.summary().Coverage.Branches, p.summary().Coverage.BranchesCovered)
}

func TestHangInALoopThatIsCovered(t *testing.T) {
	p := newProject(t, `HARNESS { for (size_t i = 0; i < n; i += d[i] != 0xf3) sink++; return 0; }`)
	p.harness("")
	p.put("seeds/long", strings.Repeat("a", 200))
	p.fuzz(1, "--corpus seeds --fail-on hang --run-time 50ms")
	require.Len(t, p.summary().Hangs, 1)
}
