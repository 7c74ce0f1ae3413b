package auto

import (
	"fmt"
	"maps"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/search/coverage"
	"fizz/server/search/engine"
	"fizz/server/target/executor"
	"fizz/server/target/fake"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// siteTable returns a program with sites enough for a noisy target, a state variable, a loop and
// assumptions. It is never run.
func siteTable(t *testing.T) *program.Program {
	var source strings.Builder
	source.WriteString(prelude + "int state; int main(void) { int x = __VERIFIER_nondet_int();\n")
	for i := range fake.NoisySites {
		fmt.Fprintf(&source, "if (x + state == %d) state = %d;\n", 100*i, i%3)
	}
	target, err := executor.Load(t.Context(), buildtest.Source(t, source.String()+"}", false), nil)
	require.NoError(t, err)
	target.Program.StateVariables = 1
	target.Program.Loops = []program.InputLoop{{Bytes: 1}}
	for site := uint32(0); site < fake.NoisySites; site += 2 {
		target.Program.Assumptions[site] = true
	}
	return target.Program
}

// fakeExecutor adds to a fake target what the runtime would: hits, distances, states and novelty.
type fakeExecutor struct {
	target  *fake.Runner
	program *program.Program
	guide   *trace.Guide
	noise   *rand.Rand
	steps   uint64
}

func (f *fakeExecutor) RunCost() uint64 { return 2000 }

func (f *fakeExecutor) Spent() executor.Spent {
	return executor.Spent{Executions: f.target.Executions, Steps: f.steps}
}

func (f *fakeExecutor) Run(b *trace.Batch, visit trace.Visit) error {
	if b.Guide != nil {
		f.guide = b.Guide
	}
	traced := *b
	if b.Mode == trace.Screen {
		traced.Mode, traced.Limits.Records = trace.Trace, 0
	}
	return f.target.Run(&traced, func(i int, r *trace.Result) bool {
		f.steps += r.Steps
		f.judge(b, r)
		if b.Mode == trace.Screen {
			r.Records = nil
		}
		return b.Mode == trace.Screen && !b.AllHits && !r.Novel || visit(i, r)
	})
}

func (f *fakeExecutor) judge(b *trace.Batch, r *trace.Result) {
	counts := map[uint32]uint{}
	for _, rec := range r.Records {
		slot := f.program.Sites[rec.Site].Slot(rec.Context, rec.Direction)
		counts[slot]++
		distance := uint64(min(math.Abs(rec.F), 1<<62))
		if b.Watch != 0 && f.guide.Watch[slot] >= b.Watch && distance < f.guide.Closest[slot] {
			r.Approaches = append(r.Approaches, trace.Approach{Slot: slot, NBytes: rec.NBytes, Distance: distance})
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(counts)) {
		class := uint8(1) << min(bits.Len(counts[slot])-1, 7)
		r.Hits = append(r.Hits, trace.Hit{Slot: slot, Class: class})
		r.Novel = r.Novel || f.guide.Seen[slot]&class == 0
	}
	if b.States && f.noise.IntN(50) == 0 {
		r.NewStateAt = uint32(f.noise.IntN(len(r.Input) + 1))
	}
	r.Novel = r.Novel || len(r.Approaches) > 0 || r.NewStateAt > 0 || r.Lost
}

func newNoisySearch(p *program.Program, target *fake.Runner, seed uint64, tally *engine.Tally) *Search {
	random := rand.New(rand.NewPCG(seed, 2))
	e := engine.New(&fakeExecutor{target: target, program: p, noise: random}, coverage.New(p, true), tally)
	e.Limit = 8000
	o := Options{
		Limits: fake.NoisyLimits, Seed: seed, MaxMemory: []int64{4 << 10, 1 << 30}[random.IntN(2)],
		Imports: func() [][]byte { return [][]byte{fake.RandomInput(random)}[:random.IntN(8)/7] },
	}
	if target.Untyped {
		o.Source, o.CustomMutator = trace.Harness, random.IntN(4) == 0
	}
	s := New(e, p, o)
	if random.IntN(2) == 0 {
		s.mutants.maxBytes = 100 // as if the inputs were long
	}
	return s
}

func TestEveryStageSurvivesNoisyTargets(t *testing.T) {
	p, tally := siteTable(t), new(engine.Tally)
	fake.ForNoisy(t, 60, func(t *testing.T, target *fake.Runner, seed uint64) {
		s := newNoisySearch(p, target, seed, tally)
		require.ErrorIs(t, s.Run(), engine.ErrSpent)
		held := map[*entry]bool{nil: true}
		var bytes int64
		for _, e := range slices.Concat(s.corpus.kept, s.corpus.closest, s.corpus.accepted, s.corpus.cheapest) {
			if !held[e] {
				held[e], bytes = true, bytes+e.size()
			}
		}
		require.Equal(t, bytes, s.corpus.bytes)
	})
	require.Subset(t, slices.Collect(maps.Keys(tally.Executions())), []string{
		nameMutation, nameSolver, nameStates, nameDeepening, nameProlonging, nameTrimming, nameHints, nameSpelling,
		nameCustom, "import",
	})
}

func TestAProgramThatDoesNotAlwaysReadIsSearched(t *testing.T) {
	target := &fake.Runner{}
	target.Program = func(m *fake.Machine) {
		if target.Executions%5 == 0 {
			m.Int(0, m.Int32(), trace.Equal, 1)
		}
	}
	require.ErrorIs(t, newNoisySearch(siteTable(t), target, 1, new(engine.Tally)).Run(), engine.ErrSpent)
}

func TestAStageThatAlwaysPanicsLeavesItsTimeToTheOthers(t *testing.T) {
	p := siteTable(t)
	for broken := range newNoisySearch(p, fake.Noisy(1, true), 1, new(engine.Tally)).stages {
		s := newNoisySearch(p, fake.Noisy(1, true), 1, new(engine.Tally))
		s.engine.Limit = 50_000
		s.scheduler.accounts[broken].stage = funcStage{run: func() (bool, error) { panic("on purpose") }}
		panics := 0
		s.engine.OnPanic = func(engine.Panic) { panics++ }
		require.ErrorIs(t, s.engine.Persist(s), engine.ErrSpent)
		require.Positive(t, panics)
		require.Less(t, panics, 12)
	}
}
