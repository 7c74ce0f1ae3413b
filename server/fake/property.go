package fake

import (
	"flag"
	"fmt"
	"testing"
)

var moreSeeds = flag.Uint64("noise", 1, "give the tests on noisy targets this many times their seeds")

// ForNoisy runs a subtest on each of that many Noisy targets, typed and untyped in turn.
func ForNoisy(t *testing.T, count uint64, test func(t *testing.T, target *Runner, seed uint64)) {
	for seed := range count * *moreSeeds {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { test(t, Noisy(seed, seed%2 == 1), seed) })
	}
}
