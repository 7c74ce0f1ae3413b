package fake

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"fizz/server/target/trace"
)

var moreSeeds = flag.Uint64("noise", 1, "give the tests on noisy targets this many times their seeds")

// ForNoisy runs a subtest on each of that many Noisy targets, typed and untyped in turn.
func ForNoisy(t *testing.T, count uint64, test func(t *testing.T, target *Runner, seed uint64)) {
	for seed := range count * *moreSeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, Noisy(seed, seed%2 == 1), seed) })
	}
}

// NoisyLimits keep the runs of a Noisy target short.
var NoisyLimits = trace.Limits{Records: 200, Bytes: 256, Steps: 1000}

// RandomInput returns a short input, of small bytes more often than of large ones.
func RandomInput(random *rand.Rand) []byte {
	input := make([]byte, random.IntN(48))
	for i := range input {
		input[i] = byte(random.IntN(1 << random.IntN(9)))
	}
	return input
}

// Trace runs an input within NoisyLimits, and returns a copy of the result. A run that is not
// reported has an empty one.
func Trace(t *testing.T, target *Runner, input []byte) *trace.Result {
	var result trace.Result
	err := target.Run(&trace.Batch{Inputs: [][]byte{input}, Limits: NoisyLimits}, func(_ int, r *trace.Result) bool {
		result = *r
		result.Input, result.Values = slices.Clone(r.Input), slices.Clone(r.Values)
		result.Records, result.Blob = slices.Clone(r.Records), slices.Clone(r.Blob)
		return true
	})
	if err != nil {
		t.Fatal(err)
	}
	return &result
}
