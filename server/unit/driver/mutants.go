package driver

import (
	"slices"

	"fizz/server/target/trace"
	"fizz/server/unit/plan"
)

// The work of a run under a mutant is the mutated expressions that it evaluates, and rerunWork for its
// start. A plain run takes about as long as runWork, since it needs a script and a trace.
const rerunWork, runWork = 200, 1200

// Trial is what the mutants made of one test.
type Trial struct {
	// Caught are the numbers of those under which the test ends otherwise, or leaves other values.
	Caught []int
	// Runs is about how many plain runs it has cost.
	Runs int
	// Untried counts the last mutants, which got no turn because the one before them ended the process.
	Untried int
}

// Try runs each test under those of some mutants that it comes to. The runner is a Mutated driver's.
func (r *Runner) Try(tests []*plan.Value, mutants []int) ([]Trial, error) {
	trials := make([]Trial, len(tests))
	v := variant{junk: usualJunk, watches: true, mutants: mutants}
	return trials, r.run(tests, func(int) variant { return v }, limits, func(i int, o *Outcome) bool {
		said := messages{site: r.saySite, records: o.Result.Records}
		trying, work := 0, 0
		for first, second, ok := said.next(); ok; first, second, ok = said.next() {
			if Ending(first) == tries {
				trying = int(second)
			} else if Ending(first) == tried {
				work += rerunWork + int(first>>32)
				if second != 0 && slices.Contains(mutants, trying) {
					trials[i].Caught = append(trials[i].Caught, trying)
				}
				trying = 0
			}
		}
		trials[i].Runs = 1 + work/runWork
		if o.Result.Ending != trace.Normal {
			trials[i].Runs += DeathCost
			if at := slices.Index(mutants, trying); at >= 0 {
				trials[i].Caught, trials[i].Untried = append(trials[i].Caught, trying), len(mutants)-at-1
			}
		}
		return true
	})
}
