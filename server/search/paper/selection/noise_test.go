package selection

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/paper/tree"
	"fizz/server/target/fake"
)

func TestJobsOnNoisyTargetsAreForOpenNodesWithInputs(t *testing.T) {
	fake.ForNoisy(t, 60, func(t *testing.T, target *fake.Runner, seed uint64) {
		r, random := newRig(t, nil), rand.New(rand.NewPCG(seed, 2))
		sensitive := map[uint32]uint32{}
		for site := range uint32(fake.NoisySites) {
			sensitive[site] = uint32(random.IntN(3))
		}
		add := func(input []byte, watched tree.Ref) (reached bool) {
			reached = r.tree.Add(fake.Trace(t, target, input), watched)
			r.Added()
			return reached
		}
		for range 300 {
			job, found := r.Next()
			if !found {
				add(fake.RandomInput(random), tree.None)
				continue
			}
			require.True(t, r.tree.Node(job.Node).Open())
			require.True(t, r.tree.Node(job.Subject).HasInput())
			input, _ := r.tree.Input(job.Subject, nil)
			if random.IntN(50) == 0 {
				r.Forget(job.Subject)
			}
			if add(input, job.Subject) {
				r.fail(job, sensitive)
			} else {
				r.tree.Abandon(job.Subject)
				r.Done(job, 100)
			}
		}
	})
}
