package triage_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
	"fizz/server/target/trace"
)

// Addresses in the made-up program.
const (
	inParse = 0x10 * (iota + 1)
	inMain
	noLine
	inLibc
	inDie
	inVector
	inList
	inMap
)

var functions = []*program.Function{
	{Name: "xml_die", Path: "a.c", First: 1, Last: 3, Reports: []program.Report{{Line: 2, Column: 1, Ends: true}}},
	{Name: "parse", Path: "src/a.c", First: 5, Last: 8},
}

func resolve(at trace.Frame) []symbols.Frame {
	f := map[uint64]symbols.Frame{
		inParse:  {Function: "parse", File: "src/a.c", Line: 7, Column: 3},
		inMain:   {Function: "main", File: "my b.c", Line: 9},
		inDie:    {Function: "xml_die", File: "a.c", Line: 2, Column: 1},
		inVector: {Function: "std::vector::at", Path: "/usr/include/c++/12/bits/stl_vector.h", Line: 5},
		inList:   {Function: "list", File: "a.c", Line: 20},
		inMap:    {Function: "map", File: "a.c", Line: 30},
	}[at.Address]
	f.Path = cmp.Or(f.Path, f.File)
	f.At, f.Clang = at, at.Address != inLibc
	return []symbols.Frame{f}
}

func ended(ending trace.Ending, signal int, addresses ...uint64) trace.Result {
	r := trace.Result{Ending: ending, Signal: signal}
	for _, address := range addresses {
		object := "/home/target"
		if address == inLibc {
			object = "/lib/libc.so.6"
		}
		r.Stack = append(r.Stack, trace.Frame{Object: object, Address: address})
	}
	return r
}

func classify(r trace.Result, stderr string) triage.Bug {
	r.Report = []byte(stderr)
	return triage.Classify(&executor.Target{Program: &program.Program{Functions: functions}}, resolve, &r)[0]
}

func TestClassify(t *testing.T) {
	sites := []program.Site{{File: "a.c", Line: 1, Column: 2}, {File: "b.c", Line: 1, Column: 2}}
	for _, c := range []struct {
		result trace.Result
		plain  bool // Test-Comp's rules do not apply
		want   []string
	}{
		{result: trace.Result{Ending: trace.Normal}},
		{result: trace.Result{Ending: trace.Violation, Limit: trace.StepLimit}},
		{result: ended(trace.Aborted, 0, inParse)},
		{ended(trace.Aborted, 0, inParse, inMain), true, []string{"abort-a.c-7-3"}},
		{ended(trace.Aborted, 0, inDie, inParse), true, []string{"abort-a.c-7-3"}},
		{ended(trace.Aborted, 0, inDie), true, []string{"abort-a.c-2-1"}},
		{ended(trace.Crash, 11, inDie, inParse), false, []string{"SIGSEGV-a.c-2-1"}},
		{ended(trace.Asserted, 0, inParse), false, []string{"assert-a.c-7-3"}},
		{ended(trace.Crash, 8, inMain), false, []string{"SIGFPE-my_b.c-9"}},
		{ended(trace.Crash, 11, inLibc, inVector, inParse), false, []string{"SIGSEGV-a.c-7-3"}},
		{ended(trace.Crash, 11, inLibc, noLine), false, []string{"SIGSEGV-0x30"}},
		{ended(trace.Crash, 11, inLibc), false, []string{"SIGSEGV"}},
		{trace.Result{Ending: trace.Crash}, false, []string{"signal"}},
		{trace.Result{Ending: trace.Timeout}, false, []string{"hang"}},
		{trace.Result{Ending: trace.OutOfMemory}, false, []string{"memory"}},
		{trace.Result{Ending: trace.Asserted, ErrorReached: true}, false, []string{"reach_error-a.c-1-2"}},
		{trace.Result{Ending: trace.Aborted, ErrorReached: true, ErrorSite: 1}, true, []string{"reach_error-b.c-1-2"}},
		{trace.Result{Ending: trace.Crash, Signal: 11, ErrorReached: true}, false, []string{"reach_error-a.c-1-2", "SIGSEGV"}},
	} {
		var names []string
		target := &executor.Target{Program: &program.Program{Sites: sites, Functions: functions}, TestComp: !c.plain}
		for _, f := range triage.Classify(target, resolve, &c.result) {
			names = append(names, f.Name)
		}
		require.Equal(t, c.want, names, "%+v", c.result)
	}
}

func TestFindingIsDescribed(t *testing.T) {
	got := classify(ended(trace.Crash, 11, inLibc, inParse, inMain, inLibc), "").Finding
	require.Regexp(t, `^parse@[0-9a-f]{8}$`, got.ID)
	got.ID, got.Aliases, got.Former = "", nil, nil
	require.Equal(t, output.Finding{
		Name: "SIGSEGV-a.c-7-3", Kind: "signal", Signal: "SIGSEGV", Location: "src/a.c:7:3",
		Stack: []output.Frame{
			{Function: "libc.so.6+0x40"}, {Function: "parse", Location: "src/a.c:7:3"}, {Function: "main", Location: "my b.c:9"},
		},
	}, got)
}

func TestOverflowIsNamedByItsCycle(t *testing.T) {
	overflow := func(top uint64, cycle ...uint64) *triage.Bug {
		r := ended(trace.Crash, 11, append([]uint64{top}, slices.Repeat(cycle, 30)...)...)
		r.Overflow = true
		b := classify(r, "")
		return &b
	}
	lists := overflow(inDie, inParse, inList)
	require.Equal(t, "stack-overflow-a.c-list", lists.Name)
	require.Equal(t, lists.Name, overflow(inLibc, inList, inParse).Name)
	require.True(t, lists.Same(overflow(inMap, inList, inParse)))
	require.False(t, lists.Same(overflow(inMap, inMap)))
}

func TestSanitizerReports(t *testing.T) {
	const leak = "==1==ERROR: LeakSanitizer: detected memory leaks\n\nDirect leak of 7 byte(s) in 1 object(s) allocated from:\n"
	for stderr, want := range map[string]string{
		"==1==ERROR: AddressSanitizer: attempting double-free\nSUMMARY: AddressSanitizer: double-free (t+0x1)": "double-free-my_b.c-9",
		"a.c:1:2: runtime error: x\nSUMMARY: UndefinedBehaviorSanitizer: signed-integer-overflow a.c:1:2 in":   "signed-integer-overflow-my_b.c-9",
		leak + "SUMMARY: AddressSanitizer: 7 byte(s) leaked":                                                   "leak-my_b.c-9",
		"the report is lost": "sanitizer-my_b.c-9",
	} {
		require.Equal(t, want, classify(ended(trace.Sanitized, 0, inMain), stderr).Name)
	}
}

func TestBadAccessesAtOnePlaceAreOneBug(t *testing.T) {
	report := func(what string) *triage.Bug {
		b := classify(ended(trace.Sanitized, 0, inParse), "ERROR: AddressSanitizer: x\nSUMMARY: AddressSanitizer: "+what)
		return &b
	}
	wild := classify(ended(trace.Crash, 11, inParse), "")
	require.True(t, wild.Same(report("heap-buffer-overflow")))
	require.True(t, wild.Same(report("heap-use-after-free")))
	require.False(t, wild.Same(report("signed-integer-overflow")))
}

func TestAnyFileGivesFolderName(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		file := make([]byte, random.IntN(400))
		for i := range file {
			file[i] = byte(random.Uint32())
		}
		p := &program.Program{Sites: []program.Site{{File: string(file), Line: 1}}}
		require.Regexp(t, `^reach_error-[\w.+-]{1,200}$`, triage.Classify(&executor.Target{Program: p}, resolve, &trace.Result{ErrorReached: true})[0].Name)
	}
}
