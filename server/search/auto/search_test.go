package auto

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

const prelude = `
int __VERIFIER_nondet_int(void);
void reach_error(void);
`

var limits = trace.Limits{Records: 100_000, Bytes: 4 << 20, Steps: 50_000_000, Time: time.Minute, Memory: 1 << 30}

// run searches a program for that many executions or until it calls reach_error.
func run(t *testing.T, source string, executions uint64, o Options, each func(*Search)) (reached bool) {
	target, err := executor.Load(t.Context(), buildtest.Source(t, prelude+source, false), nil)
	require.NoError(t, err)
	process, err := executor.New(t.Context(), target, executor.InProcess)
	require.NoError(t, err)
	defer process.Close()
	e := engine.New(process, coverage.New(target.Program, true), &engine.Tally{})
	e.Limit, o.Limits = executions, limits
	if o.MaxMemory == 0 {
		o.MaxMemory = 1 << 30
	}
	var s *Search
	imports := o.Imports
	o.Imports = func() [][]byte {
		if each != nil {
			each(s)
		}
		if imports == nil {
			return nil
		}
		return imports()
	}
	o.Source, o.CustomMutator = target.Source, target.CustomMutator
	if o.Source.Untyped() {
		o.Limits.Bytes = 4096
	}
	s = New(e, target.Program, o)
	e.Observe(func(_ string, r *trace.Result, _ *coverage.Gain) error {
		reached = reached || r.ErrorReached
		if reached {
			return engine.ErrSpent
		}
		return nil
	})
	require.ErrorIs(t, s.Run(), engine.ErrSpent)
	return reached
}

// Each program is solved with its technique, and not without it.
func TestTechniques(t *testing.T) {
	for technique, c := range map[string]struct {
		source     string
		others     []string // that could solve it too
		executions uint64
	}{
		nameDistances: {`int main(void) {
			int a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int();
			if (3LL * a - 5LL * b == 987654321) reach_error();
		}`, []string{nameSolver}, 500_000},
		nameConstants: {`int main(void) {
			if (__VERIFIER_nondet_int() == 987654321) reach_error();
		}`, []string{nameSolver, nameDistances}, 200_000},
		nameDeepening: {`int main(void) {
			int x = __VERIFIER_nondet_int();
			volatile int going = 1;
			for (int i = 0; going; i++) going = (i - 1000000) >> 31 & 1;
			if (x == 5) reach_error();
		}`, []string{nameSolver}, 5000},
		// Two counters, each covered alone at once. Only their combinations lead anywhere.
		nameStates: {`int x, y;
		#define CUTS(v) (v < 1) + (v < 2) + (v < 3) + (v < 4) + (v < 5) + (v < 6) + (v < 7)
		int main(void) {
			static const unsigned char keys[64] = "3141422134231244132311424312334121432213441232413324112343214123";
			for (;;) {
				int key = __VERIFIER_nondet_int();
				volatile int position = CUTS(x) + CUTS(y);
				if (key == 9) { x = y = 7; continue; }
				int at = x * 8 + y;
				at = (at + 1) * ((unsigned)((key ^ keys[at] & 7) - 1) >> 31 & (key >= 0));
				x = at >> 3 & 7, y = at & 7;
				if ((unsigned)((at ^ 30) - 1) >> 31) reach_error();
			}
		}`, []string{nameSolver, nameDistances, nameStepping}, 200_000},
	} {
		t.Run(technique, func(t *testing.T) {
			t.Parallel()
			require.True(t, run(t, c.source, c.executions, Options{Without: c.others}, nil))
			require.False(t, run(t, c.source, c.executions, Options{Without: append(c.others, technique)}, nil))
		})
	}
}

func TestHoldsToItsMemoryOnEndlessStates(t *testing.T) {
	const source = `
		#define STEP(v) v = __VERIFIER_nondet_int() & 3 ? v : (v + 1) % 4; total += (v < 1) + (v < 2) + (v < 3);
		int a, b, c, d, e, f, g, h, i, j;
		int main(void) {
			for (unsigned total = 0; total < 4000000000u;) {
				STEP(a) STEP(b) STEP(c) STEP(d) STEP(e) STEP(f) STEP(g) STEP(h) STEP(i) STEP(j)
			}
		}`
	peak := func(limit int64) (most int64) {
		run(t, source, 50_000, Options{MaxMemory: limit}, func(s *Search) {
			require.NotEmpty(t, s.corpus.kept)
			for _, each := range s.stages {
				states, ok := each.(*statesStage)
				if ok {
					most = max(most, states.bytes+s.corpus.bytes)
				}
			}
		})
		return most
	}
	const limit = 512 << 10
	require.Greater(t, peak(1<<30), int64(4*limit), "the program must press on the limit")
	require.LessOrEqual(t, peak(limit), int64(limit))
}
