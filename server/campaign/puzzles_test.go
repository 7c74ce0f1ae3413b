package campaign_test

import (
	"cmp"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/campaign"
)

const testdata = "../../testdata"

// Budgets are at least five times what the puzzles need.
var (
	defaultBudgets = map[campaign.Strategy]uint64{campaign.Auto: 10_000_000, campaign.Paper: 200_000}
	// The optimizer starts only when the search has used its share.
	budgets = map[string]uint64{"optimizer": 1000}
)

func forPuzzles(t *testing.T, strategy campaign.Strategy, test func(t *testing.T, name string)) {
	files, err := filepath.Glob(filepath.Join(testdata, string(strategy), "*.c"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".c")
		parallel(t, name, func(t *testing.T) { test(t, name) })
	}
}

func puzzle(t *testing.T, strategy campaign.Strategy, name string, m32 bool) campaign.Options {
	target := buildtest.Target(t, filepath.Join(testdata, string(strategy), name+".c"), m32)
	o := options(target, strategy, cmp.Or(budgets[name], defaultBudgets[strategy]))
	o.Goal = campaign.Error
	return o
}

func solve(t *testing.T, o campaign.Options) result {
	t.Helper()
	r := run(t, o)
	require.Equal(t, "error_reached", r.StopReason)
	require.True(t, r.ErrorReached)
	require.Zero(t, r.Unconfirmed)
	return r
}

func TestPaperPuzzles(t *testing.T) {
	t.Parallel()
	forPuzzles(t, campaign.Paper, func(t *testing.T, name string) {
		r := solve(t, puzzle(t, campaign.Paper, name, false))
		require.Zero(t, r.Divergences)
		switch name {
		case "sensitivity", "bitshare", "typed_descent", "bit_descent", "optimizer":
			// The last branch and the call of reach_error.
			require.GreaterOrEqual(t, r.Analyses[name].Goals, 2, "%+v", r.Analyses)
		}
	})
}

func TestAutoPuzzles(t *testing.T) {
	t.Parallel()
	stages := map[string]string{"assumptions_clauses": "assumptions", "state_queue": "stepping", "state_trap": "stepping"}
	forPuzzles(t, campaign.Auto, func(t *testing.T, name string) {
		r := solve(t, puzzle(t, campaign.Auto, name, false))
		if stages[name] != "" {
			require.Positive(t, r.Analyses[stages[name]].Goals, "%+v", r.Analyses)
		}
	})
}

func TestAutoPuzzlesOn32Bits(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"arithmetic_wrapping", "coupled_checksum", "float_special", "string_compare"} {
		parallel(t, name, func(t *testing.T) {
			r := solve(t, puzzle(t, campaign.Auto, name, true))
			require.Contains(t, string(r.read(t, "test-suite", "metadata.xml")), "32bit")
		})
	}
}

func TestPuzzlesNeedTheirTechnique(t *testing.T) {
	t.Parallel()
	for name, technique := range map[string]string{
		"arithmetic_wrapping": "solver",
		"arithmetic_xorshift": "bits",
		"coupled_system":      "solver",
	} {
		parallel(t, name, func(t *testing.T) {
			o := puzzle(t, campaign.Auto, name, false)
			o.MaxExecs = 300_000
			solve(t, o)
			o.Without = []string{technique}
			r := run(t, o)
			require.False(t, r.ErrorReached)
			require.NotContains(t, r.Analyses, technique)
		})
	}
}
