package campaign_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/campaign"
	"fizz/server/results/output"
)

const oneBranch = `int main(void) { if (__VERIFIER_nondet_int() == 77777) reach_error(); return 0; }`

func TestSeedRepeatsCampaign(t *testing.T) {
	t.Parallel()
	target := source(t, endless)
	forStrategies(t, func(t *testing.T, strategy campaign.Strategy) {
		o := options(target, strategy, 50_000)
		first, second := run(t, o), run(t, o)
		require.Equal(t, first.list(t, "corpus"), second.list(t, "corpus"))
		require.Equal(t, first.Analyses, second.Analyses)
		o.Seed++
		require.NotEqual(t, first.list(t, "corpus"), run(t, o).list(t, "corpus"))
	})
}

func TestBudgetIsExact(t *testing.T) {
	t.Parallel()
	target := source(t, endless)
	forStrategies(t, func(t *testing.T, strategy campaign.Strategy) {
		for _, budget := range []uint64{1, 1001} {
			for _, jobs := range []int{1, 2} {
				o := options(target, strategy, budget)
				o.Jobs = jobs
				r := run(t, o)
				require.Equal(t, budget, r.Executions, "%d jobs", jobs)
				require.Equal(t, "executions", r.StopReason)
			}
		}
	})
}

func TestBudgetIsExactAfterAllIsCovered(t *testing.T) {
	t.Parallel()
	o := options(source(t, `int main(void) { if (__VERIFIER_nondet_int()) return 1; return 0; }`), campaign.Auto, 10_001)
	o.Jobs = 2
	r := run(t, o)
	require.Equal(t, 2, r.Coverage.BranchesCovered)
	require.Equal(t, o.MaxExecs, r.Executions)
	require.Equal(t, "executions", r.StopReason)
}

func TestOpenFaultProlongsACoveredProgram(t *testing.T) {
	t.Parallel()
	const budget = 100_000 // between the two laps
	for _, c := range []struct {
		name, result string
		task         bool
		want         string
	}{
		{"open", "100 / (x | 1)", false, output.StopExecutions},
		{"open in a task", "100 / (x | 1)", true, output.StopCovered},
		{"an error in a task", "0; } void unused(void) { reach_error()", true, output.StopExecutions},
		{"none", "0", false, output.StopCovered},
	} {
		parallel(t, c.name, func(t *testing.T) {
			text := `int main(void) { unsigned x = __VERIFIER_nondet_int(); if (x == 5) return 1; return ` + c.result + `; }`
			o := options(source(t, text), campaign.Auto, budget)
			o.Task = c.task
			r := run(t, o)
			require.Equal(t, 2, r.Coverage.BranchesCovered)
			require.Equal(t, c.want, r.StopReason)
		})
	}
}

func TestResumeShowsItsProgress(t *testing.T) {
	t.Parallel()
	// With an argument no run ends, so the campaign stays at its first earlier test.
	o := options(source(t, `int main(int n, char **v) {
		if (__VERIFIER_nondet_int() == 7) reach_error();
		while (n > 1) pause();
	}`), campaign.Auto, 1)
	first := run(t, o)
	ledger := first.read(t, output.LedgerFile)

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	o.Args, o.Progress = []string{"stall"}, func(s *output.Summary) {
		if s.Working == "rerunning the earlier tests: 0 of 1" {
			cancel()
		}
	}
	r := runIn(ctx, t, first.folder, o)
	require.Equal(t, output.StopInterrupted, r.StopReason)
	require.Equal(t, first.Coverage, r.Coverage)
	require.Equal(t, ledger, r.read(t, output.LedgerFile))
}

func TestExecutorsAgree(t *testing.T) {
	t.Parallel()
	o := options(source(t, endless), campaign.Paper, 150)
	want := run(t, o)
	require.Equal(t, "inprocess", want.Executor)
	for _, o.Executor = range []string{"fork", "spawn"} {
		r := run(t, o)
		require.Equal(t, o.Executor, r.Executor)
		require.Equal(t, want.list(t, "corpus"), r.list(t, "corpus"))
	}
}

func TestStopsAtGoal(t *testing.T) {
	t.Parallel()
	target := source(t, oneBranch)
	forStrategies(t, func(t *testing.T, strategy campaign.Strategy) {
		for goal, reason := range map[campaign.Goal]string{campaign.Branches: "covered", campaign.Error: "error_reached"} {
			o := options(target, strategy, 1_000_000)
			o.Goal, o.Jobs = goal, 2
			r := run(t, o)
			require.Equal(t, reason, r.StopReason)
			require.True(t, r.ErrorReached)
			require.Len(t, r.Findings, 1)
			require.Less(t, r.Executions, o.MaxExecs)

			var written output.Summary
			require.NoError(t, json.Unmarshal(r.read(t, "summary.json"), &written))
			require.Equal(t, reason, written.StopReason)
			require.Equal(t, r.Findings, written.Findings)
		}
	})
}

func TestStopsWhenDepleted(t *testing.T) {
	t.Parallel()
	target := source(t, `int main(int n, char **v) { if (n == 9) return 1; return __VERIFIER_nondet_int() > 0; }`)
	require.Equal(t, "depleted", run(t, options(target, campaign.Paper, 1_000_000)).StopReason)
}

func TestStopsWhenTimeIsUpOrInterrupted(t *testing.T) {
	t.Parallel()
	target := source(t, endless)
	parallel(t, "time", func(t *testing.T) {
		o := options(target, campaign.Auto, 0)
		o.Time, o.Jobs = 200*time.Millisecond, 2
		require.Equal(t, "time", run(t, o).StopReason)
	})
	parallel(t, "interrupted", func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		o := options(target, campaign.Auto, 0)
		o.Progress = func(*output.Summary) { cancel() }
		require.Equal(t, "interrupted", runIn(ctx, t, t.TempDir(), o).StopReason)
	})
}

func TestNondeterministicTargetIsSurvived(t *testing.T) {
	t.Parallel()
	// The many conditions make it all but certain that some confirmation takes another path.
	r := run(t, options(source(t, `#include <time.h>
		#define FLIP(bit) if (noise >> bit & 1) sum++;
		#define FLIP4(bit) FLIP(bit) FLIP(bit + 1) FLIP(bit + 2) FLIP(bit + 3)
		int main(void) {
		  int x = __VERIFIER_nondet_int(), sum = 0;
		  struct timespec now;
		  clock_gettime(CLOCK_MONOTONIC, &now);
		  unsigned long long noise = now.tv_nsec * 0x9e3779b97f4a7c15 >> 32;
		  if (noise & 1 << 30) { FLIP4(0) FLIP4(4) FLIP4(8) } else { FLIP4(12) FLIP4(16) FLIP4(20) }
		  if (x * x == 2) return sum;
		  return 0;
		}`), campaign.Paper, 500))
	require.Positive(t, r.Unconfirmed)
	require.Positive(t, r.Tests)

	// A trace diverges when another site follows the same outcomes.
	r = run(t, options(source(t, `#include <time.h>
		static int low(int x) { return x < 5; }
		static int high(int x) { return x > 500; }
		int main(void) {
		  int (*const check[])(int) = {low, high}, x = __VERIFIER_nondet_int();
		  struct timespec now;
		  clock_gettime(CLOCK_MONOTONIC, &now);
		  if (check[now.tv_nsec * 0x9e3779b97f4a7c15 >> 63](x) + x * x == 7) return 1;
		  return 0;
		}`), campaign.Paper, 500))
	require.Positive(t, r.Divergences)
}
