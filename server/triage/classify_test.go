package triage_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/output"
	"fizz/server/program"
	"fizz/server/trace"
	"fizz/server/triage"
)

func locate(address uint64) triage.Place {
	return map[uint64]triage.Place{
		0x10: {File: "src/a.c", Line: 7, Column: 3},
		0x20: {File: "my b.c", Line: 9},
	}[address]
}

func TestClassify(t *testing.T) {
	sites := []program.Site{{File: "a.c", Line: 1, Column: 2}, {File: "b.c", Line: 1, Column: 2}}
	for _, c := range []struct {
		result trace.Result
		plain  bool // the program does not use __VERIFIER_nondet_*
		want   []string
	}{
		{result: trace.Result{Ending: trace.Normal}},
		{result: trace.Result{Ending: trace.Violation, Limit: trace.StepLimit}},
		{result: trace.Result{Ending: trace.Aborted, Address: 0x11}},
		{trace.Result{Ending: trace.Aborted, Address: 0x11}, true, []string{"abort-a.c-7-3"}},
		{trace.Result{Ending: trace.Asserted, Address: 0x11}, false, []string{"assert-a.c-7-3"}},
		{trace.Result{Ending: trace.Crash, Signal: 8, Address: 0x20}, false, []string{"SIGFPE-my_b.c-9"}},
		{trace.Result{Ending: trace.Crash, Signal: 11, Address: 0x30}, false, []string{"SIGSEGV-0x30"}},
		{trace.Result{Ending: trace.Crash, Signal: 11}, false, []string{"SIGSEGV"}},
		{trace.Result{Ending: trace.Crash}, false, []string{"signal"}},
		{trace.Result{Ending: trace.Timeout}, false, []string{"hang"}},
		{trace.Result{Ending: trace.OutOfMemory}, false, []string{"memory"}},
		{trace.Result{Ending: trace.Asserted, ErrorReached: true}, false, []string{"reach_error-a.c-1-2"}},
		{trace.Result{Ending: trace.Aborted, ErrorReached: true, ErrorSite: 1}, true, []string{"reach_error-b.c-1-2"}},
		{trace.Result{Ending: trace.Crash, Signal: 11, ErrorReached: true}, false, []string{"reach_error-a.c-1-2", "SIGSEGV"}},
	} {
		var names []string
		for _, f := range triage.Classify(&program.Program{Sites: sites, Verifier: !c.plain}, locate, &c.result) {
			names = append(names, f.Name)
		}
		require.Equal(t, c.want, names, "%+v", c.result)
	}
}

func TestFindingIsDescribed(t *testing.T) {
	require.Equal(t,
		[]output.Finding{{Name: "SIGSEGV-a.c-7-3", Kind: "signal", Signal: "SIGSEGV", Location: "src/a.c:7:3"}},
		triage.Classify(&program.Program{}, locate, &trace.Result{Ending: trace.Crash, Signal: 11, Address: 0x10}))
}

func TestAnyFileGivesFolderName(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 500 {
		file := make([]byte, random.IntN(400))
		for i := range file {
			file[i] = byte(random.Uint32())
		}
		p := &program.Program{Sites: []program.Site{{File: string(file), Line: 1}}}
		require.Regexp(t, `^reach_error-[\w.+-]{1,200}$`, triage.Classify(p, locate, &trace.Result{ErrorReached: true})[0].Name)
	}
}
