package analysis

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/fake"
	"fizz/server/target/trace"
)

func TestAnalysesOfNoisyTargetsStayWithinTheInputAndTheirMemory(t *testing.T) {
	fake.ForNoisy(t, 60, func(t *testing.T, target *fake.Runner, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 2))
		s := &Scratch{MaxMemory: random.IntN(2) * 1024}
		// The input and the path come from two runs.
		first := fake.Trace(t, target, fake.RandomInput(random))
		path := fake.Trace(t, target, first.Input).Records
		if len(path) == 0 {
			return
		}
		probe := func(inputs [][]byte, visit trace.Visit) error {
			require.LessOrEqual(t, len(slices.Concat(inputs[1:]...)), s.BatchBytes())
			return target.Run(&trace.Batch{Inputs: inputs, Limits: fake.NoisyLimits}, visit)
		}
		spans, err := Sensitivity(s, Path{first.Input, first.Values, path, random.IntN(32)}, probe, random)
		require.NoError(t, err)
		require.Len(t, spans, len(path))
		for _, ofRecord := range spans {
			end := uint32(0)
			for _, span := range ofRecord {
				require.True(t, end <= span.Start && span.Start < span.End && int(span.End) <= len(first.Input), ofRecord)
				end = span.End
			}
		}

		depth := random.IntN(len(path))
		measure := func(inputs [][]byte, f []float64) (int, error) {
			for i := range f {
				f[i] = math.Inf(1)
			}
			return -1, probe(inputs, func(i int, r *trace.Result) bool {
				if depth < len(r.Records) {
					f[i] = r.Records[depth].F
				}
				return true
			})
		}
		// A node's input may since have been replaced by one that was read otherwise.
		later := fake.Trace(t, target, first.Input)
		node, before := Target{later.Input, later.Values, slices.Clone(spans[depth])}, target.Executions
		require.NoError(t, Bitshare(s, node, measure, [][]byte{fake.RandomInput(random)}))
		for _, descent := range []func(*Scratch, Target, Measure, *rand.Rand, int) ([]byte, error){TypedDescent, BitDescent} {
			solution, err := descent(s, node, measure, random, 0)
			require.NoError(t, err)
			require.Nil(t, solution)
		}
		require.LessOrEqual(t, target.Executions-before, uint64(2*baseBudget+1))
	})
}
