package stepping

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// machine is a loop whose fields and values are bytes. iterate changes a state, and reports a goal.
type machine struct {
	fields, values int
	iterate        func(state, move []byte) bool
}

const memory = 1 << 20

func (m machine) search(seed uint64) *Search {
	loop := program.InputLoop{Bytes: m.fields}
	for i := range m.fields {
		loop.Fields = append(loop.Fields, program.Field{Offset: i, Size: 1})
	}
	s := New(loop, new(mutate.Random(seed)), Options{Limits: trace.DefaultLimits, MaxMemory: memory})
	s.AddRoot(&trace.Result{AtLoopHead: true, Blob: make([]byte, m.fields)})
	return s
}

func (m machine) step(input []byte) *trace.Result {
	state, move := input[len(input)-m.fields:], make([]byte, m.values)
	copy(move, input[:len(input)-m.fields])
	r := &trace.Result{Input: move, Promising: m.iterate(state, move), AtLoopHead: true, Blob: state, Steps: 1}
	for i := range move {
		r.Values = append(r.Values, trace.Value{Offset: uint32(i), Origin: uint32(i), Type: trace.Uint8})
	}
	return r
}

// runBatch returns the paths of one batch.
func runBatch(s *Search, step func(input []byte) *trace.Result) []Path {
	var inputs [][]byte
	s.Propose(128, false, func(parts ...[]byte) []byte {
		inputs = append(inputs, slices.Concat(parts...))
		return nil
	})
	for i, input := range inputs {
		s.Observe(i, step(input))
	}
	paths, _ := s.Finish()
	return paths
}

// relay counts in field 0 the moves that set only the next value. Any other move sets field 1 for good,
// and then stirs the other fields.
var relay = machine{fields: 6, values: 20, iterate: func(state, move []byte) bool {
	for i, value := range move {
		if (value&1 == 1) != (i == int(state[0])%len(move)) {
			state[1] = 1
			state[2+i%4] = (state[2+i%4] + value + 1) % 16
		}
	}
	state[0] = (state[0] + 1) % 64
	return state[0] == 60 && state[1] == 0
}}

func TestAvoidsATrapAndReturnsAPathThatReplays(t *testing.T) {
	for seed := range uint64(3) {
		s := relay.search(seed)
		var paths []Path
		for batches := 0; len(paths) == 0; batches++ {
			require.Less(t, batches, 2000)
			paths = runBatch(s, relay.step)
		}
		require.Equal(t, []int{1}, s.explorers[len(s.explorers)-1].traps)
		state, reached := make([]byte, relay.fields), false
		for move := range slices.Chunk(paths[0].Input, relay.values) {
			reached = relay.iterate(state, move)
		}
		require.True(t, reached)
	}
}

func TestTellsDataFromACounterAndGoesStale(t *testing.T) {
	m := machine{fields: 2, values: 2, iterate: func(state, move []byte) bool {
		state[0], state[1] = (state[0]+move[0]&1)%100, move[1]
		return false
	}}
	s := m.search(1)
	for range 1000 {
		runBatch(s, m.step)
	}
	fields := s.explorers[0].novelty.fields
	require.False(t, fields[0].isData)
	require.True(t, fields[1].isData)
	require.Greater(t, s.Staleness(), dataStaleness/2)
}

func TestNoisyLoopStaysWithinMemory(t *testing.T) {
	for seed := range uint64(5) {
		noise := rand.New(rand.NewPCG(seed, 0))
		result := func([]byte) *trace.Result {
			r := &trace.Result{AtLoopHead: noise.IntN(8) > 0, Promising: noise.IntN(500) == 0, Steps: uint64(noise.IntN(50))}
			for range noise.IntN(6) {
				v := trace.Value{Offset: uint32(len(r.Input)), Type: trace.Type(noise.IntN(int(trace.TypeCount)))}
				r.Values, r.Input = append(r.Values, v), append(r.Input, make([]byte, v.Type.Size())...)
			}
			for range 7 + noise.IntN(8) {
				r.Blob = append(r.Blob, byte(noise.IntN(4)))
			}
			return r
		}
		s := machine{fields: 8}.search(seed)
		for range 200 {
			s.AddRoot(result(nil))
			runBatch(s, result)
			for _, e := range s.explorers {
				require.LessOrEqual(t, e.bytes, memory/maxExplorers)
			}
		}
	}
}
