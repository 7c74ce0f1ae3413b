package selection

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/search/paper/tree"
	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

// rig stands in for the fuzzing loop: it adds chosen runs and reports chosen outcomes.
type rig struct {
	*Selector
	t       testing.TB
	program fake.Program
}

func newRig(t testing.TB, p fake.Program) rig {
	return rig{New(tree.New(1<<26), rand.New(rand.NewPCG(1, 0))), t, p}
}

// run adds the trace of an input and returns its nodes.
func (r rig) run(input ...byte) (path []tree.Ref) {
	result := fake.Execute(r.program, input)
	r.tree.Add(result, tree.None)
	r.Added()
	for i, ref := 0, r.tree.Root(); ref != tree.None && i < len(result.Records); i++ {
		path = append(path, ref)
		ref = r.tree.Node(ref).Child[tree.Edge(result.Records[i].Direction)]
	}
	return path
}

// fail ends a job without success. Sensitivity finds as many bytes as sensitive gives for a site.
func (r rig) fail(job Job, sensitive map[uint32]uint32) {
	switch job.Analysis {
	case Sensitivity:
		for _, ref := range r.tree.Path(nil, job.Subject) {
			count := sensitive[r.tree.Node(ref).ID.Site]
			r.tree.AddSensitive(ref, []trace.Span{{Start: 0, End: count}}[:min(count, 1)])
		}
	case Bitshare:
		r.tree.Mark(job.Node, tree.BitshareDone)
	default:
		r.tree.StartDescent(job.Node)
	}
	r.Done(job, 100)
}

func (r rig) next() Job {
	job, found := r.Next()
	require.True(r.t, found)
	return job
}

// sites is a program that evaluates the sites in order, after one read.
func sites(list ...uint32) fake.Program {
	return func(m *fake.Machine) {
		m.Uint8()
		for _, site := range list {
			m.Test(site, false)
		}
	}
}

func TestAnalysesAndTargetsComeInTheReportsOrder(t *testing.T) {
	r := newRig(t, func(m *fake.Machine) {
		m.Uint8()
		m.Uint8()
		m.Byte()
		m.Test(1, false)
		m.Xor().Test(2, false)
		m.Test(3, false)
		m.Uint8()
		m.Test(4, false)
	})
	path := r.run()
	for _, want := range []Job{
		{Sensitivity, Primary, path[0], path[2]},
		{Bitshare, Primary, path[2], path[2]},
		{TypedDescent, Primary, path[2], path[2]},
		{Bitshare, Primary, path[1], path[1]},
		{BitDescent, Primary, path[1], path[1]},
		{Bitshare, Primary, path[0], path[0]},
		{BitDescent, Primary, path[0], path[0]},
		{Sensitivity, Primary, path[3], path[3]},
	} {
		job := r.next()
		require.Equal(t, want, job)
		r.fail(job, map[uint32]uint32{1: 3, 2: 2, 3: 1})
	}
}

func TestDetectLoops(t *testing.T) {
	for name, c := range map[string]struct {
		sites []uint32
		want  []loop
	}{
		"none":                {[]uint32{1, 2, 3}, nil},
		"single condition":    {[]uint32{1, 2, 2, 2, 3}, []loop{{1, 3}}},
		"entered in its body": {[]uint32{1, 3, 2, 3, 2, 3, 2, 4}, []loop{{1, 6}}},
		"two in a row":        {[]uint32{1, 1, 1, 2, 3, 4, 3, 5}, []loop{{4, 6}, {0, 2}}},
		"nested":              {[]uint32{1, 2, 2, 1, 2, 2, 1, 3}, []loop{{4, 5}, {0, 6}, {1, 2}}},
	} {
		r := newRig(t, sites(c.sites...))
		r.loops.detect(r.tree, r.run())
		assert.Equal(t, c.want, r.loops.loops, name)
	}
}

func TestLoopHeadsGoFirstOneForEachSizeClass(t *testing.T) {
	r := newRig(t, func(m *fake.Machine) {
		for m.Uint(1, m.Uint8(), trace.NotEqual, 0) {
			continue
		}
		m.Test(2, false)
	})
	path := r.run(1, 1, 1, 1, 1, 1)
	r.run(1, 0) // the head of class 2 is dealt with
	r.detectLoopHeads(path[7])
	assert.Equal(t, []tree.Ref{path[0], path[2], path[4]}, r.heads)
	assert.Equal(t, path[0], r.next().Node)
}

// counter compares the number of non-zero bytes among eight with a number that it cannot reach.
func counter(m *fake.Machine) {
	var count int64
	for i := int64(0); m.Int(1, i, trace.Less, 8); i++ {
		if m.Uint(2, m.Uint8(), trace.NotEqual, 0) {
			count++
		}
	}
	m.Int(3, count, trace.Equal, 9)
}

func (r rig) pivot(input ...byte) tree.Ref {
	path := r.run(input...)
	last := path[len(path)-1]
	r.fail(Job{Analysis: Sensitivity, Node: last, Subject: last}, map[uint32]uint32{2: 1})
	return last
}

func TestOnlyACloserCopyOfAPivotIsATwin(t *testing.T) {
	r := newRig(t, counter)
	pivot := r.pivot(1, 1)
	g := r.goal(r.tree.Node(pivot).Location)
	r.run(0, 1, 1)
	assert.Empty(t, g.twin)
	r.run(1, 1, 1)
	closest := r.run(1, 1, 1, 1)
	assert.Equal(t, shortlist{pivot}, g.pivots)
	assert.Empty(t, g.untouched)
	assert.Equal(t, shortlist{closest[len(closest)-1]}, g.twin)
}

func TestGuideExtrapolatesToZeroDistance(t *testing.T) {
	r := newRig(t, counter)
	learn := func(pivot tree.Ref) float64 {
		path := r.tree.Path(nil, pivot)
		r.loops.detect(r.tree, path)
		r.guide.learn(r.tree, r.goal(r.tree.Node(pivot).Location).pivots, path, &r.loops)
		return r.guide.probabilityOfFalse(r.tree.Site(r.tree.Node(path[0]).Location))
	}
	assert.InDelta(t, (6.0/8+0.5)/2, learn(r.pivot(1, 1)), 1e-9, "one pivot, in a loop body")
	assert.InDelta(t, 0, learn(r.pivot(1, 1, 1, 1)), 1e-9, "fewer falses came closer")
}

func TestCyclicGeneratorsKeepTheShareOfFalse(t *testing.T) {
	var g guide
	*g.generators.at(0) = generator{ready: true, period: 3, falses: 1}
	*g.generators.at(1) = generator{ready: true, period: 3, falses: 1, next: 1}
	for site, want := range [][]bool{{false, true, true, false}, {true, true, false, true}} {
		for _, direction := range want {
			assert.Equal(t, direction, g.direction(uint32(site), nil))
		}
	}
}

func TestMonteCarloWalksToWhereTheCountCanRise(t *testing.T) {
	r := newRig(t, counter)
	r.pivot(1)
	r.pivot(1, 1)
	path := r.tree.Path(nil, r.pivot(1, 1, 1))
	for range 20 {
		assert.Equal(t, path[6], r.monteCarlo(), "the first byte that is still zero")
	}
}

func TestBiasedIndexFallsByQuarters(t *testing.T) {
	r := newRig(t, nil)
	var counts [33]float64
	for range 16000 {
		counts[r.biasedIndex()]++
	}
	assert.InEpsilonSlice(t, []float64{12000, 3000, 750}, counts[:3], 0.1)
}

func TestRecoveryPrefersImprovedNodesAlternatesDescentsAndEnds(t *testing.T) {
	r := newRig(t, func(m *fake.Machine) {
		m.Test(1, m.Bool())
		m.Uint(2, m.Uint8(), trace.Equal, 1000)
	})
	r.run(0, 9)
	improved := r.run(1, 0)[1]
	var retries []Job
	for job, found := r.Next(); found; job, found = r.Next() {
		r.fail(job, map[uint32]uint32{2: 2})
		switch {
		case job.Analysis < TypedDescent:
		case job.Source == Recovery:
			retries = append(retries, job)
		case job.Node == improved:
			r.run(1, 5)
		}
	}
	require.Len(t, retries, 2*maxRetries)
	assert.Equal(t, Job{BitDescent, Recovery, improved, improved}, retries[0])
	assert.NotEqual(t, improved, retries[1].Node)
	assert.Equal(t, TypedDescent, retries[2].Analysis)
	assert.True(t, r.tree.Node(r.tree.Root()).Closed())
}

func TestAnInfeasibleConditionStarvesNoOtherSource(t *testing.T) {
	r := newRig(t, func(m *fake.Machine) {
		m.Uint8()
		m.Test(3, false)
		for i := range 50 {
			m.Test(1, i%2 == 0)
			m.Uint(2, m.Uint8(), trace.Equal, 1000)
		}
	})
	r.run()
	seen := map[Source]bool{}
	for range 60 {
		job := r.next()
		seen[job.Source] = true
		r.fail(job, map[uint32]uint32{1: 1, 2: 1})
	}
	assert.Len(t, seen, int(sourceCount))
}

func BenchmarkMonteCarlo(b *testing.B) {
	r := newRig(b, func(m *fake.Machine) {
		var count int64
		for i := int64(0); m.Int(1, i, trace.Less, 200); i++ {
			if m.Uint(2, m.Uint8(), trace.NotEqual, 0) {
				count++
			}
		}
		m.Int(3, count, trace.Equal, 1000)
	})
	for input := []byte{}; len(input) < maxPivots; input = append(input, 1) {
		r.pivot(input...)
	}
	b.ReportAllocs()
	for b.Loop() {
		r.monteCarlo()
	}
}
