package engine_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/trace"
)

// pieces is a search that does its pieces of work in turn.
type pieces []func() error

func (p *pieces) Run() error {
	for ; len(*p) > 0; p.Drop() {
		if err := (*p)[0](); err != nil {
			return err
		}
	}
	return nil
}

func (p *pieces) Subject() []byte { return []byte("subject") }
func (p *pieces) Drop()           { *p = (*p)[1:] }

func TestAPanicCostsOnePieceOfWorkAndNoResult(t *testing.T) {
	c := &chunked{size: 4}
	e, observed, visited := newEngine(c, &engine.Tally{}), 0, 0
	var panics []engine.Panic
	e.OnPanic = func(p engine.Panic) { panics = append(panics, p) }
	e.ObserveAsStage(func(analysis string, _ *trace.Result, _ *coverage.Gain) error {
		if analysis == "observer" && len(panics) < 3 {
			panic("in an observer")
		}
		return nil
	})
	e.Observe(func(string, *trace.Result, *coverage.Gain) error {
		observed++
		return nil
	})
	count := func(int, *trace.Result) bool {
		visited++
		return true
	}
	require.NoError(t, e.Persist(&pieces{
		func() error { panic("between batches") },
		func() error { return e.Run(batch("", 20), func(int, *trace.Result) bool { panic("in a visit") }) },
		func() error { return e.Run(batch("observer", 20), count) },
		func() error { return e.Run(batch("", 20), count) },
	}))
	require.Len(t, panics, 3)
	for i, want := range [][2]string{{"between batches", "subject"}, {"in a visit", "\x01"}, {"in an observer", "\x01"}} {
		require.Equal(t, want, [2]string{panics[i].Message, string(panics[i].Input)})
		require.Contains(t, string(panics[i].Stack), "panics_test.go")
	}
	require.Equal(t, 20, visited)
	require.Equal(t, 4+4+20, observed, "each hand-over is finished, and no other begun")
	require.Equal(t, c.novel, observed)
}

func TestPanicsThatAreNotSurvived(t *testing.T) {
	e := newEngine(&chunked{size: 1}, &engine.Tally{})
	require.Panics(t, func() { _ = e.Persist(&pieces{func() error { panic("without OnPanic") }}) })

	e.OnPanic = func(engine.Panic) {}
	e.Observe(func(string, *trace.Result, *coverage.Gain) error { panic("while keeping a finding") })
	require.Panics(t, func() { _ = e.Persist(&pieces{func() error { return e.Run(batch("", 1), nil) }}) })
}

func TestASearchThatOnlyPanicsEndsInAnError(t *testing.T) {
	e := newEngine(&chunked{size: 1}, &engine.Tally{})
	e.OnPanic = func(engine.Panic) {}
	var hopeless, limping pieces
	for range 1000 {
		hopeless = append(hopeless, func() error { panic("always") })
		limping = append(limping, hopeless[0], func() error { return e.Run(batch("", 1), nil) })
	}
	require.NoError(t, e.Persist(&limping))
	require.ErrorContains(t, e.Persist(&hopeless), "a fault of fizz")
}
