package engine_test

import (
	"context"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// chunked runs several inputs before it reports any, as a target does. It reports only inputs
// that are not empty, and those as novel.
type chunked struct {
	size   int
	err    error
	spent  executor.Spent
	novel  int
	guides int
}

func (c *chunked) RunCost() uint64 { return 100 }

func (c *chunked) Spent() executor.Spent { return c.spent }

func (c *chunked) Run(b *trace.Batch, visit trace.Visit) error {
	if b.Guide != nil {
		c.guides++
	}
	for first := 0; first < len(b.Inputs); first += c.size {
		chunk := b.Inputs[first:min(first+c.size, len(b.Inputs))]
		c.spent.Executions += uint64(len(chunk))
		c.novel += len(slices.Concat(chunk...))
		for i, input := range chunk {
			if len(input) > 0 && !visit(first+i, &trace.Result{Input: input, Novel: true}) {
				return c.err
			}
		}
	}
	return c.err
}

func newEngine(c *chunked, tally *engine.Tally) *engine.Engine {
	return engine.New(c, coverage.New(&program.Program{}, false), tally)
}

func batch(analysis string, n int) *trace.Batch {
	return &trace.Batch{Analysis: analysis, Inputs: slices.Repeat([][]byte{{1}}, n)}
}

func TestLimitIsExact(t *testing.T) {
	var tally engine.Tally
	e := newEngine(&chunked{size: 3}, &tally)
	e.Limit = 10
	require.NoError(t, e.Run(batch("a", 7), nil))
	b := batch("b", 7)
	require.ErrorIs(t, e.Run(b, nil), engine.ErrSpent)
	require.Len(t, b.Inputs, 7)
	require.ErrorIs(t, e.Run(b, nil), engine.ErrSpent)
	require.Equal(t, map[string]uint64{"a": 7, "b": 3}, tally.Executions())
	require.GreaterOrEqual(t, e.Cost(), 10*e.RunCost())

	e.Limit = 0
	require.NoError(t, e.Run(b, nil))
	require.EqualValues(t, 17, e.Executions())
}

// The target never reports the same news twice, so a result that is dropped is lost for good.
func TestEveryRunIsObservedAfterTheSearchLosesInterest(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		c := &chunked{size: 1 + random.IntN(8)}
		e, observed := newEngine(c, &engine.Tally{}), 0
		e.Observe(func(string, *trace.Result, *coverage.Gain) error {
			observed++
			return nil
		})
		b, wanted := batch("", 30), true
		for i := range b.Inputs {
			b.Inputs[i] = b.Inputs[i][:random.IntN(2)]
		}
		require.NoError(t, e.Run(b, func(int, *trace.Result) bool {
			require.True(t, wanted, "seed %d", seed)
			wanted = random.IntN(3) > 0
			return wanted
		}))
		require.Equal(t, c.novel, observed, "seed %d", seed)
	}
}

func TestLostInterestStartsNoMoreRuns(t *testing.T) {
	e := newEngine(&chunked{size: 4}, &engine.Tally{})
	require.NoError(t, e.Run(batch("", 20), func(int, *trace.Result) bool { return false }))
	require.EqualValues(t, 4, e.Executions())
}

func TestObserverFailureOutranksDeadline(t *testing.T) {
	e := newEngine(&chunked{size: 1, err: context.DeadlineExceeded}, &engine.Tally{})
	e.Observe(func(string, *trace.Result, *coverage.Gain) error { return io.ErrShortWrite })
	require.Equal(t, io.ErrShortWrite, e.Run(batch("", 5), nil))
	require.EqualValues(t, 1, e.Executions())
}

func TestGuideIsSentSeldom(t *testing.T) {
	c := &chunked{size: 1}
	e := newEngine(c, &engine.Tally{})
	for range 5000 {
		require.NoError(t, e.Run(batch("", 1), nil))
	}
	require.Greater(t, c.guides, 1, "a target may have damaged its copy")
	require.Less(t, c.guides, 50)
}
