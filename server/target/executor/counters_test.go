package executor_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// interpreterCases is the number of labels in interpreter. They are -10, -7, -4 and so on.
const interpreterCases = 40

// interpreter has a switch over several lines of counters, and a line or so behind each case.
func interpreter() string {
	var source strings.Builder
	source.WriteString("volatile int sink;\n")
	for i := range interpreterCases {
		fmt.Fprintf(&source, "static void op%d(int x) {%s }\n", i, strings.Repeat(" if (x > sink++ % 64) sink += 2;", 12))
	}
	source.WriteString("HARNESS { sink = 0; for (size_t i = 0; i < size; i++) switch ((signed char)data[i]) {\n")
	for i := range interpreterCases {
		fmt.Fprintf(&source, "case %d: op%d(size); break;\n", 3*i-10, i)
	}
	return source.String() + "} return 0; }"
}

func slotsOfHits(r *trace.Result) (slots []uint32) {
	for _, hit := range r.Hits {
		slots = append(slots, hit.Slot)
	}
	return slots
}

func TestCountersOfAnInterpreter(t *testing.T) {
	t.Parallel()
	for _, flags := range [][]string{{"-O2"}, {"-O0", "-m32"}} {
		target := loadWith(t, compile(t, interpreter(), flags...))
		e := start(t, target, executor.InProcess)
		t.Run("lines that sleep miss nothing", func(t *testing.T) { checkHitsAgainstTraces(t, target, e) })
		t.Run("a switch reports a chain of tests", func(t *testing.T) { checkSwitch(t, target, e) })
	}
}

// Most inputs take a few cases, so the lines of the others fall asleep, and wake again.
func checkHitsAgainstTraces(t *testing.T, target *executor.Target, e *executor.Executor) {
	random, b := rand.New(rand.NewPCG(1, 2)), batch()
	for range 1000 {
		input := make([]byte, random.IntN(4))
		for i := range input {
			input[i] = byte(random.IntN(8))
			if random.IntN(20) == 0 {
				input[i] = byte(random.IntN(256))
			}
		}
		b.Inputs = append(b.Inputs, input)
	}
	traced := run(t, e, b)
	b.Mode = trace.Screen
	for i, r := range run(t, e, b) {
		require.Equal(t, traced[i].Hits, r.Hits, "%v", r.Input)
		require.Equal(t, traced[i].Steps, r.Steps)
		require.True(t, slices.IsSortedFunc(r.Hits, func(a, b trace.Hit) int { return cmp.Compare(a.Slot, b.Slot) }))
		var recorded []uint32
		for _, record := range traced[i].Records {
			recorded = append(recorded, target.Program.Sites[record.Site].Slot(record.Context, record.Direction))
		}
		slices.Sort(recorded)
		require.Equal(t, slices.Compact(recorded), slotsOfHits(r), "%v", r.Input)
	}
}

func checkSwitch(t *testing.T, target *executor.Target, e *executor.Executor) {
	// The value 12 is no label, so it fails every test.
	tests := run(t, e, batch([]byte{12}))[0].Records[1:][:interpreterCases]
	for i, test := range tests {
		require.Equal(t, []any{12, 3*i - 10, false}, []any{int(test.Left), int(test.Right), test.Direction})
	}
	taken := run(t, e, batch([]byte{0xfc}))[0]
	require.Equal(t, []any{tests[2].Site, true}, []any{taken.Records[3].Site, taken.Records[3].Direction})

	const label = 50
	wanted := tests[(label+10)/3]
	focus := batch([]byte{12, 2, label, 107})
	focus.Mode, focus.Site = trace.Focus, wanted.Site
	var values []uint64
	for _, record := range run(t, e, focus)[0].Records {
		values = append(values, record.Left)
	}
	require.Equal(t, []uint64{12, label, 107}, values, "2 is an earlier label")

	slots, slot := target.Program.Slots(), target.Program.Sites[wanted.Site].Slot(wanted.Context, false)
	b := screen([]byte{12}, []byte{10}, []byte{56}, []byte{49})
	b.Watch = 1
	b.Guide = &trace.Guide{
		Seen: make([]uint8, slots), Watch: make([]uint8, slots), Closest: slices.Repeat([]uint64{math.MaxUint64}, slots),
	}
	b.Guide.Watch[slot] = 1
	var distances []uint64
	for _, r := range run(t, e, b) {
		if r != nil {
			require.Len(t, r.Approaches, 1)
			distances = append(distances, r.Approaches[0].Distance)
		}
	}
	require.Equal(t, []uint64{38, 6, 1}, distances)
}

func TestARunThatPassesTheRequiredSlotsWins(t *testing.T) {
	t.Parallel()
	e := start(t, load(t, counting, false), executor.InProcess)
	b := batch(ints(0, 1), ints(0, 1000), ints(0, 2), ints(0, 3))
	b.Mode, b.Required, b.FirstWins = trace.Screen, []uint32{3}, true
	b.Guide = &trace.Guide{Seen: []uint8{255, 255, 255, 255}}
	var hits [][]uint32
	require.NoError(t, e.Run(b, func(_ int, r *trace.Result) bool {
		hits = append(hits, slotsOfHits(r))
		return len(r.Hits) == 0
	}))
	require.Equal(t, [][]uint32{nil, {0, 3}}, hits)
	require.EqualValues(t, 2, e.Spent().Executions)
}
