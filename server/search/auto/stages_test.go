package auto

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/aim"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/trace"
)

func TestEveryStageButTheFirstCanBeTurnedOff(t *testing.T) {
	p := siteTable(t)
	// stages counts those of searches on each kind of input together.
	stages := func(without ...string) (count int) {
		for _, source := range []trace.Source{trace.Nondet, trace.Harness, trace.Args} {
			e := engine.New(&fakeExecutor{}, coverage.New(p, true), new(engine.Tally))
			o := Options{Limits: limits, Source: source, CustomMutator: true, Aim: &aim.Map{}, Guest: struct{ Guest }{}, Without: without}
			o.Limits.Timed = true
			count += len(New(e, p, o).stages)
		}
		return count
	}
	require.NotContains(t, Techniques, stageTable[0].name)
	for _, row := range stageTable[1:] {
		require.Contains(t, Techniques, row.name)
		require.Less(t, stages(row.name), stages(), row.name)
	}
}
