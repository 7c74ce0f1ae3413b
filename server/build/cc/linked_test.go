package cc_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/program"
)

// amongDecoys guards a call with two coupled equalities, and then passes 300 conditions that cannot
// be true. Last comes a call through a pointer of the same type as fail, which never leads there.
var amongDecoys = `int __VERIFIER_nondet_int(void);
void fail(void);
volatile int hits;
static void tidy(void) { hits = 0; }
void (*volatile cleanup)(void) = tidy;
extern void (*volatile handler)(void);
int main(void) {
  unsigned x = __VERIFIER_nondet_int(), y = __VERIFIER_nondet_int();
  if (x * 7 + 2 == 12345678 && y * 11 - x == -1717006u) CALL();
` + strings.Repeat("  if (x * y * 2 == 7654321) hits++;\n", 300) + `  cleanup();
  return 0;
}
`

const failing = `void reach_error(void);
void fail(void) { reach_error(); }
void (*volatile handler)(void) = fail;
`

// runsToError fuzzes a target with --goal error, and returns how many runs that took.
func (p project) runsToError(target string, seed int) uint64 {
	p.t.Helper()
	p.sh(fmt.Sprintf("fizz fuzz --overwrite -o out --goal error --seed %d --jobs 1 --time 0 --max-execs 100000 %s || [ $? = 1 ]", seed, target))
	data, err := os.ReadFile(p.path("out/summary.json"))
	require.NoError(p.t, err)
	var summary output.Summary
	require.NoError(p.t, json.Unmarshal(data, &summary))
	require.Equal(p.t, output.StopError, summary.StopReason, target)
	return summary.Executions
}

func TestSteersToAnErrorInAnotherModule(t *testing.T) {
	p := newProject(t, files{"main.c": amongDecoys, "fail.c": failing})
	p.sh(`fizz build -o whole main.c fail.c -- -DCALL=fail
		fizz-cc -c -DCALL=fail main.c
		fizz-cc -c -DCALL=handler main.c -o indirect.o
		fizz-cc -c fail.c
		ar rc libstatic.a fail.o
		fizz-cc -shared -fPIC fail.c -o libshared.so
		fizz-cc main.o -L. -lstatic -o static
		fizz-cc main.o -L. -lshared -Wl,-rpath,"$PWD" -o shared
		fizz-cc indirect.o fail.o -o pointer`)
	whole := p.runsToError("./whole", 1)
	for _, target := range []string{"./static", "./shared", "./pointer"} {
		require.LessOrEqual(t, p.runsToError(target, 1), 3*whole, target)
	}
}

func (p project) program(target string) *program.Program {
	p.t.Helper()
	return executortest.Load(p.t, p.path(target)).Program
}

// calledFrom lists the functions that a function's calls lead to, with a ? if that is uncertain.
func calledFrom(p *program.Program, g *program.Graph, caller string) (callees []string) {
	outgoing := g.Outgoing()
	var follow func(node int32)
	follow = func(node int32) {
		for _, e := range outgoing[node] {
			switch {
			case e.Kind != program.Call:
			case int(e.To) >= len(p.Blocks):
				follow(e.To)
			case e.Uncertain:
				callees = append(callees, p.Blocks[e.To].Function.Name+"?")
			default:
				callees = append(callees, p.Blocks[e.To].Function.Name)
			}
		}
	}
	for number, block := range p.Blocks {
		if block.Function.Name == caller {
			follow(int32(number))
		}
	}
	slices.Sort(callees)
	return callees
}

func TestLinksCallsAsTheLinkerDoes(t *testing.T) {
	p := newProject(t, files{
		"main.c": `void nickname(void), other(void), stored(int), assigned(int), later(int), untaken(int), misfit(long);
			__attribute__((weak)) void hook(void) {}
			static void private(void) {}
			void (*pointer)(int), (*table[])(int) = {stored}, (*odd)(long) = misfit;
			int main(int argc, char **argv) {
				nickname(); hook(); private(); other();
				pointer = assigned;
				if (argc == 99) { pointer = later; pointer(argc); }
				return 0;
			}`,
		"other.c": `void real(void) {}
			void nickname(void) __attribute__((alias("real")));
			void inlines(int); void untaken(int x) {}
			void hook(void) { untaken(1); }
			static void private(void) { inlines(1); }
			void other(void) { private(); }
			void stored(int x) {} void assigned(int x) {} void later(int x) {} void misfit(long x) {}`,
		"inline.cc": `extern "C" void real();
			static void helper() { real(); }
			inline void shared(int x) { if (x) helper(); }
			extern "C" void inlines(int x) { shared(x); }`,
	})
	p.sh("fizz-cc -c main.c other.c && fizz-c++ -c inline.cc && fizz-c++ main.o other.o inline.o -o target")
	linked := p.program("target")
	g := linked.Graph()
	require.Equal(t, []string{"assigned?", "hook", "later?", "other", "private", "real", "stored?"}, calledFrom(linked, g, "main"))
	require.Equal(t, []string{"shared"}, calledFrom(linked, g, "inlines"))
	require.Equal(t, []string{"helper"}, calledFrom(linked, g, "shared"))
	for _, e := range g.Edges {
		if e.Kind == program.Call && !e.Uncertain && linked.Blocks[e.To].Function.Name == "hook" {
			require.Equal(t, p.path("other.c"), linked.Blocks[e.To].Path, "a weak definition gives way")
		}
	}

	t.Log("no run has taken the address of `later` while argc is never 99")
	branch := slices.IndexFunc(linked.Sites, func(s program.Site) bool { return s.Function == "main" })
	visited := linked.Visited(func(outcome uint32) bool { return outcome == uint32(2*branch) })
	require.Equal(t, []string{"assigned?", "hook", "other", "private", "real", "stored?"},
		calledFrom(linked, linked.NarrowedGraph(visited), "main"))
}

func TestDescribesDecisionsAndBlocks(t *testing.T) {
	const source = `int g;
int main(int a, char **v) {
  if (a > 1 && a < 9 || a == 20) g++;
  if (a > 2) if (a > 3) g++;
  while (g < 5 && !(a == 4 || a == 5)) g++;
  g = a > 6 || (a > 7 ? g : a) > 8;
  switch (a) { case 1: case 2: g++; }
  return 0;
}`
	p := newProject(t, files{"main.c": source})
	for _, level := range []string{"-O0", "-O2"} {
		p.sh("fizz-cc -w main.c -o target " + level)
		linked := p.program("target")
		var decisions []string
		for _, decision := range linked.Decisions {
			var conditions []string
			for _, number := range decision.Conditions {
				site := linked.Sites[number]
				line := strings.Split(source, "\n")[site.Line-1]
				conditions = append(conditions, strings.Join(strings.Fields(line[site.Column-1:])[:2], ""))
			}
			decisions = append(decisions, strings.NewReplacer(")", "", ";", "").Replace(strings.Join(conditions, " ")))
		}
		require.Equal(t, []string{">1 <9 ==20", ">2", ">3", "<5 ==4 ==5", ">6 >8", ">7"}, decisions, level)

		then := linked.Blocks[linked.Sites[2].Targets()[1]]
		require.Equal(t, []any{"main", p.path("main.c"), program.Position{Line: 3, Column: 34}, program.Position{Line: 3, Column: 35}},
			[]any{then.Function.Name, then.Path, then.First, then.Last}, level)
	}
}

func TestDescribesOperands(t *testing.T) {
	p := newProject(t, files{"main.c": `#include <string.h>
enum { limit = 3 };
int byte(unsigned char c) { return c == 200; }
int extended(signed char c) { return limit == c; }
int wraps(unsigned A, unsigned B) { return A + 1 == B; }
int overflows(int i) { return i + 1 == 7; }
int used(unsigned long u, int *p) { *p = u >> 3; return u == 5; }
int typed(unsigned a, unsigned b) { return a == b; }
int negative(unsigned char c) { return c == -1; }
void text(char *s, int *p) { *p = strcmp(s, "a"); }
int main(void) { return 0; }`})
	want := map[string]program.OperandFacts{
		"byte":      {RightConstant: true, Sign: program.Unsigned, Width: 32},
		"extended":  {LeftConstant: true, Sign: program.Signed, Width: 32},
		"wraps":     {Sign: program.Unsigned, Width: 32},
		"overflows": {RightConstant: true, Sign: program.Signed, Width: 32},
		"used":      {RightConstant: true, Sign: program.Unsigned, Width: 64},
		"typed":     {Width: 32},
		"negative":  {RightConstant: true, Width: 32},
		"text":      {RightConstant: true},
	}
	factsWith := func(flags string) map[string]program.OperandFacts {
		p.sh("fizz-cc -w main.c -o target " + flags)
		facts := map[string]program.OperandFacts{}
		for _, site := range p.sites("target") {
			facts[site.Function] = site.OperandFacts
		}
		return facts
	}
	require.Equal(t, want, factsWith(""))
	require.Equal(t, program.UnknownSign, factsWith("-fwrapv")["overflows"].Sign)
	want["typed"] = program.OperandFacts{Sign: program.Unsigned, Width: 32}
	require.Equal(t, want, factsWith("-g"))
}
