package tree

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func twoTests(m *fake.Machine) {
	if m.Uint(1, m.Uint8(), trace.Greater, 100) {
		m.End(trace.Aborted)
	}
	m.Uint(2, m.Uint8(), trace.Equal, 7)
}

// endless has a new path for almost every input, and never covers site 3.
func endless(m *fake.Machine) {
	for i := range 600 {
		x := m.Uint8()
		if m.Uint(1, x, trace.Less, 128) && m.Uint(2, x, trace.Equal, 1) {
			return
		}
		m.Uint(3, x+uint64(i), trace.Equal, 1000)
	}
}

func TestLabelsAndCoverage(t *testing.T) {
	tr := New(0)
	tr.Add(fake.Execute(twoTests, nil), None)
	root := tr.Node(tr.Root())
	second := root.Child[0]
	assert.Equal(t, [2]Label{Visited, NotVisited}, root.Label)
	assert.Equal(t, [2]Label{EndNormal, NotVisited}, tr.Node(second).Label)
	assert.Equal(t, []Ref{tr.Root(), second}, tr.Changed())
	assert.True(t, root.Missing())
	assert.EqualValues(t, 1, root.Height)

	assert.False(t, tr.Add(fake.Execute(twoTests, []byte{200}), second))
	assert.Equal(t, [2]Label{Visited, EndExceptional}, root.Label)
	assert.True(t, tr.Covered(root.Location))
	assert.False(t, root.HasInput())
	assert.False(t, root.Closed())

	assert.True(t, tr.Add(fake.Execute(twoTests, []byte{0, 7}), second))
	assert.True(t, root.Closed())
	assert.Zero(t, tr.pooled())
}

func TestNodeKeepsTheClosestInput(t *testing.T) {
	tr := New(0)
	for _, x := range []byte{10, 90, 50} {
		tr.Add(fake.Execute(twoTests, []byte{x, 3}), None)
	}
	input, values := tr.Input(tr.Root(), nil)
	assert.Equal(t, []byte{90, 3}, input)
	assert.Equal(t, []trace.Value{{Type: trace.Uint8}, {Offset: 1, Type: trace.Uint8}}, values)
	assert.InDelta(t, 10, tr.Node(tr.Root()).Distance, 0)
	assert.True(t, tr.Node(tr.Root()).Has(Improved))
}

func TestALongerTraceReopensClosedAncestors(t *testing.T) {
	tr := New(0)
	full := fake.Execute(twoTests, nil)
	short := *full
	short.Records, short.Ending = full.Records[:1], trace.Timeout
	tr.Add(&short, None)
	tr.AddSensitive(tr.Root(), nil)
	require.True(t, tr.Node(tr.Root()).Closed())
	tr.Add(full, None)
	assert.False(t, tr.Node(tr.Root()).Closed())
}

func TestDivergenceIsCountedAndLeavesTheTreeAlone(t *testing.T) {
	tr := New(0)
	tr.Add(fake.Execute(twoTests, nil), None)
	other := fake.Execute(twoTests, nil)
	other.Records[1].Site = 9
	assert.False(t, tr.Add(other, tr.Node(tr.Root()).Child[0]))
	assert.EqualValues(t, 1, tr.Divergences())
	assert.Equal(t, 2, tr.Len())
}

func TestSensitiveBytesAccumulate(t *testing.T) {
	tr := New(0)
	tr.Add(fake.Execute(twoTests, nil), None)
	tr.AddSensitive(tr.Root(), []trace.Span{{Start: 2, End: 4}, {Start: 10, End: 12}})
	tr.AddSensitive(tr.Root(), []trace.Span{{Start: 0, End: 1}, {Start: 4, End: 6}, {Start: 9, End: 14}})
	assert.Equal(t, []trace.Span{{Start: 0, End: 1}, {Start: 2, End: 6}, {Start: 9, End: 14}}, tr.Sensitive(tr.Root()))
}

func TestATraceGrowsTheTreeUpToTheHorizon(t *testing.T) {
	tr := New(1 << 24)
	r := fake.Execute(func(m *fake.Machine) {
		m.Uint8()
		for i := range int64(3 * horizon) {
			m.Int(1, i, trace.Less, 0)
		}
		m.Int(1, -1, trace.Less, 0)
	}, nil)
	tr.Add(r, None)
	assert.Equal(t, 1+horizon, tr.Len())
	assert.True(t, tr.Covered(tr.Node(tr.Root()).Location), "coverage counts beyond the horizon")
	assert.True(t, tr.Lossy())
	tr.Add(r, None)
	assert.Equal(t, 1+2*horizon, tr.Len())
}

func TestForgetDropsClosedSubtreesFirst(t *testing.T) {
	tr := New(0)
	tr.Add(fake.Execute(twoTests, nil), None)
	second := tr.Node(tr.Root()).Child[0]
	tr.AddSensitive(second, nil)
	tr.Forget(None, []Ref{second})
	assert.True(t, tr.Alive(second))
	tr.Forget(None, nil)
	assert.False(t, tr.Alive(second))
	assert.Equal(t, [2]Label{Forgotten, NotVisited}, tr.Node(tr.Root()).Label)
	assert.False(t, tr.Lossy())
}

func TestInvariantsAndMemoryBoundHoldUnderRandomUse(t *testing.T) {
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 0))
		tr := New(MinMemory)
		input, forgets := make([]byte, 600), 0
		for step := range 300 {
			input[random.IntN(1+random.IntN(len(input)))] = byte(random.Uint32()) | 2
			tr.Add(fake.Execute(endless, input), None)
			ref := randomNode(tr, random)
			changeAtRandom(tr, ref, random)
			if tr.Full() {
				forgets++
				id := tr.Node(ref).ID
				tr.Forget(ref, []Ref{randomNode(tr, random)})
				require.Equal(t, id, tr.Node(ref).ID)
				require.False(t, tr.Full())
			}
			require.LessOrEqual(t, tr.Memory(), int64(MinMemory))
			if step%25 == 0 {
				require.Empty(t, violation(tr), "seed %d, step %d", seed, step)
			}
		}
		assert.Positive(t, forgets)
		tr.Clear()
		assert.Zero(t, tr.Len())
		assert.Zero(t, tr.pooled())
	}
}

func TestMemoryBoundHoldsWithoutForgetting(t *testing.T) {
	tr := New(MinMemory)
	for seed := range uint32(300) {
		tr.Add(fake.Execute(func(m *fake.Machine) {
			for i := range 10 {
				m.Bool()
				m.Test(0, seed>>i&1 != 0)
			}
			for i := range uint32(500) {
				m.Test(1+seed*3+i%3, m.Uint64() != 0)
			}
		}, nil), None)
		require.LessOrEqual(t, tr.Memory(), int64(MinMemory))
	}
	assert.Empty(t, violation(tr))
}

func randomNode(tr *Tree, random *rand.Rand) Ref {
	for {
		ref := 1 + Ref(random.IntN(int(tr.last)))
		if tr.Alive(ref) {
			return ref
		}
	}
}

func changeAtRandom(tr *Tree, ref Ref, random *rand.Rand) {
	switch random.IntN(5) {
	case 0:
		for _, above := range tr.Path(nil, ref) {
			tr.AddSensitive(above, []trace.Span{{End: 1 + random.Uint32N(2)}}[:random.IntN(2)])
		}
	case 1:
		tr.Mark(ref, allDone)
	case 2:
		tr.Abandon(ref)
	case 3:
		if tr.Node(ref).HasInput() {
			tr.Reopen(ref)
		}
	}
}

// violation describes the first invariant that does not hold.
func violation(tr *Tree) string {
	count, users := 0, map[handle]uint32{}
	for pending := []Ref{tr.Root()}; len(pending) > 0; count++ {
		ref := pending[0]
		pending = pending[1:]
		n := tr.Node(ref)
		users[n.input]++
		switch {
		case !tr.Alive(ref) || n.Has(pinned) || tr.all[n.Location].id != n.ID:
			return "a node in the tree is dead, pinned or misfiled"
		case n.Closed() == (n.Open() || tr.Searchable(n.Child[0]) || tr.Searchable(n.Child[1])):
			return "a closed flag is wrong"
		case n.Open() && !n.HasInput(), !n.Unexplored() && n.HasInput():
			return "an input was released too early or not at all"
		}
		for edge, child := range n.Child {
			if (child != None) != (n.Label[edge] == Visited) {
				return "a label disagrees with its child"
			}
			if child == None {
				continue
			}
			c := tr.Node(child)
			if c.Parent != ref || c.Depth != n.Depth+1 || c.Height > n.Height {
				return "a child disagrees with its parent"
			}
			pending = append(pending, child)
		}
	}
	for i, it := range tr.inputs.items {
		if it.users != users[handle(i+1)] || (it.users == 0) != (it.data == nil) {
			return "an input's users are miscounted"
		}
	}
	if count != tr.Len() {
		return "nodes have leaked"
	}
	return ""
}

func TestAddingAKnownTraceAllocatesNothing(t *testing.T) {
	tr, r := New(1<<24), fake.Execute(endless, nil)
	tr.Add(r, None)
	assert.Zero(t, testing.AllocsPerRun(10, func() { tr.Add(r, None) }))
}

func BenchmarkAddKnownTrace(b *testing.B) {
	tr, r := New(1<<30), fake.Execute(endless, nil)
	for b.Loop() {
		tr.Add(r, None)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(r.Records)), "ns/record")
}

func BenchmarkAddNewTrace(b *testing.B) {
	tr, r := New(64<<20), fake.Execute(endless, nil)
	random := rand.New(rand.NewPCG(1, 0))
	for b.Loop() {
		for i := range 32 {
			r.Records[i].Direction = random.Uint32()&1 != 0
		}
		tr.Add(r, None)
		if tr.Full() {
			tr.Forget(None, nil)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(r.Records)), "ns/record")
}
