package campaign_test

import (
	"bytes"
	"encoding/binary"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/campaign"
	"fizz/server/results/output"
)

func (r result) firstInt(t *testing.T, f output.Finding) uint32 {
	t.Helper()
	return binary.LittleEndian.Uint32(r.read(t, f.Input))
}

func TestEachKindOfFinding(t *testing.T) {
	t.Parallel()
	const text = prelude + `int main(void) {
		int x = __VERIFIER_nondet_int();
		if (x == 1) reach_error();
		assert(x != 2);
		assert(x != 4);
		if (x == 8) *(volatile int *)0 = 1;
		if (x == 16) return 100 / (x - 16);
		if (x == 32) abort();
		if (x == 64) exit(3);
		return 0;
	}`
	type entry struct {
		kind, signal string
		input        uint32
	}
	for name, m32 := range map[string]bool{"64": false, "32": true} {
		parallel(t, name, func(t *testing.T) {
			o := options(buildtest.Source(t, text, m32), campaign.Paper, 10_000)
			r := run(t, o)
			got := map[string]entry{}
			for _, f := range r.Findings {
				got[f.Name] = entry{f.Kind, f.Signal, r.firstInt(t, f)}
				require.Contains(t, f.Location, "program.c:")
				require.FileExists(t, filepath.Join(r.folder, "findings", f.Name, "test.xml"))
				if f.Kind != "reach_error" {
					alone := exec.CommandContext(t.Context(), o.Target)
					alone.Dir, alone.Stdin = t.TempDir(), bytes.NewReader(r.read(t, f.Input))
					require.ErrorContains(t, alone.Run(), "signal", f.Name)
				}
			}
			require.Equal(t, map[string]entry{
				"reach_error-program.c-3-15": {"reach_error", "", 1},
				"assert-program.c-4-3":       {"assert", "", 2},
				"assert-program.c-5-3":       {"assert", "", 4},
				"SIGSEGV-program.c-6-34":     {"signal", "SIGSEGV", 8},
				"SIGFPE-program.c-7-27":      {"signal", "SIGFPE", 16},
			}, got)
			require.Len(t, r.list(t, "findings"), len(got))
			require.Contains(t, string(r.read(t, "findings", "assert-program.c-4-3", "stderr")), "x != 2")
		})
	}
}

func TestAbortIsFindingWithoutNondet(t *testing.T) {
	t.Parallel()
	r := run(t, options(source(t, `int main(void) { abort(); }`), campaign.Auto, 100))
	require.Equal(t, "depleted", r.StopReason)
	require.Len(t, r.Findings, 1)
	require.Equal(t, "abort", r.Findings[0].Kind)
	require.NoDirExists(t, filepath.Join(r.folder, "test-suite"))
}

func TestHangIsListedApart(t *testing.T) {
	t.Parallel()
	o := options(source(t, `int main(void) {
		volatile int x = __VERIFIER_nondet_int();
		if (x == 0) for (int i = 0; i < 1000000; i++) x = 0; // long, but no hang
		while (x == 4) {}
		return 0;
	}`), campaign.Paper, 100)
	o.Limits.Time, o.OptimizerLimits.Steps = time.Second, 2_000_000
	r := run(t, o)
	require.Empty(t, r.Findings)
	require.Len(t, r.Hangs, 1)
	require.Equal(t, "hangs/hang-program.c-4-12/input", r.Hangs[0].Input)
	require.EqualValues(t, 4, r.firstInt(t, r.Hangs[0]))
}

func TestMemoryOverrunIsListedApart(t *testing.T) {
	t.Parallel()
	o := options(source(t, `int main(void) {
		if (__VERIFIER_nondet_int() == 4)
		  for (;;) *(volatile char *)malloc(1 << 20) = 1;
		return 0;
	}`), campaign.Paper, 100)
	o.Limits.Memory = 64 << 20
	r := run(t, o)
	require.Empty(t, r.Findings)
	require.Len(t, r.MemoryOverruns, 1)
	require.Equal(t, "memory/memory-program.c-3-32/input", r.MemoryOverruns[0].Input)
	require.EqualValues(t, 4, r.firstInt(t, r.MemoryOverruns[0]))
}

func TestErrorBeyondTheSearchLimitsIsReported(t *testing.T) {
	t.Parallel()
	// The one execution ends at the trace limit; only its confirmation gets to the error.
	o := options(source(t, `int main(void) {
		volatile int x = __VERIFIER_nondet_int();
		for (int i = 0; i < 100; i++) x++;
		reach_error();
	}`), campaign.Paper, 1)
	o.Goal, o.Limits.Records = campaign.Error, 10
	require.Len(t, solve(t, o).Findings, 1)
}
