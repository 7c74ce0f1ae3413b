package campaign_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"fizz/server/build/buildtest"
	"fizz/server/campaign"
	"fizz/server/results/output"
	"fizz/server/target/trace"
)

const prelude = `#include <assert.h>
#include <stdlib.h>
int __VERIFIER_nondet_int(void);
void reach_error(void);
#line 1 "program.c"
`

// endless has many paths, and a branch that no input takes.
const endless = `int main(void) {
  unsigned sum = 0;
  for (int x; (x = __VERIFIER_nondet_int()) > 0;) {
    if (x % 7 == 3) sum += x;
    if ((x ^ 0x5a3c96) == 0x123456) sum++;
    if (sum * sum == 2) return 1;
  }
  return 0;
}`

var strategies = []campaign.Strategy{campaign.Auto, campaign.Paper}

func source(t *testing.T, text string) string {
	t.Helper()
	return buildtest.Source(t, prelude+text, false)
}

// options bound a campaign by counts alone, so that a busy machine changes nothing.
func options(target string, strategy campaign.Strategy, executions uint64) campaign.Options {
	return campaign.Options{
		Target: target, Strategy: strategy, MaxExecs: executions, Seed: 1, Jobs: 1, Goal: campaign.Branches,
		Executor: "auto", MaxMemory: 2 << 30, Limits: trace.Limits{Time: time.Minute}, Log: zap.NewNop(),
	}
}

// result is a finished campaign.
type result struct {
	*output.Summary
	folder string
}

func run(t *testing.T, o campaign.Options) result {
	t.Helper()
	return runIn(t.Context(), t, t.TempDir(), o)
}

// runIn goes on from what the folder holds.
func runIn(ctx context.Context, t *testing.T, folder string, o campaign.Options) result {
	t.Helper()
	var err error
	o.Output, err = output.Open(folder, output.Resume)
	require.NoError(t, err)
	require.NoError(t, o.Output.Begin())
	summary, err := campaign.Run(ctx, o)
	require.NoError(t, err)
	require.NoError(t, o.Output.Close())
	return result{summary, o.Output.Path()}
}

func (r result) read(t *testing.T, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(r.folder, filepath.Join(path...)))
	require.NoError(t, err)
	return data
}

// list returns the sorted names in a folder of the output.
func (r result) list(t *testing.T, folder string) (names []string) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(r.folder, folder))
	require.NoError(t, err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func parallel(t *testing.T, name string, test func(t *testing.T)) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		test(t)
	})
}

func forStrategies(t *testing.T, test func(t *testing.T, strategy campaign.Strategy)) {
	for _, strategy := range strategies {
		parallel(t, string(strategy), func(t *testing.T) { test(t, strategy) })
	}
}
