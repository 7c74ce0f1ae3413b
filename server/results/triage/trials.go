package triage

import (
	"hash/maphash"
	"slices"
	"sync/atomic"

	"fizz/server/results/output"
	"fizz/server/target/executor"
	"fizz/server/target/sanitizer"
	"fizz/server/target/trace"
)

// Obstacle is what kept every run of a campaign from testing the program.
type Obstacle int

// The obstacles. Under Crashed, all the crashes are known ones.
const (
	NoObstacle Obstacle = iota
	NoRun
	GaveUp
	Rejected
	Hung
	Overran
	Crashed
)

// A program that gives up at once may still differ by how much input it has read. One with more
// ways than this to refuse an input has been tested.
const fewPaths = 3

// Two paths may be those of the inputs that are too short and too long.
const sizeChecks = 2

// trials sums up how the novel runs ended, to tell a campaign that tested nothing.
type trials struct {
	any atomic.Bool
	// served has the paths of the runs that took their input, and refused those of the runs that gave
	// up or rejected it. Each is only filled as far as it matters.
	served, refused map[uint64]bool
	seed            maphash.Seed
	statuses        map[int]bool
	// first is the first obstacle that a run met.
	first   Obstacle
	typical typicalInputs
	// servedTypical says that an input of the typical inputs' sizes was served all the same.
	servedTypical bool
	lastWords     []byte
	// reached says that a run has passed a site.
	reached bool
}

func obstacleOf(t *executor.Target, r *trace.Result) Obstacle {
	switch kind := Suspect(t, r); {
	case kind == output.KindHang || r.Limit == trace.StepLimit:
		return Hung
	case kind == output.KindMemory:
		return Overran
	case exits(t, r) && !dependsOnlyOnValues(t, r):
		return GaveUp
	case kind != "" && sanitizer.Error(r.Report) != sanitizer.Leak: // a run that leaks has come to its end
		return Crashed
	case r.Rejected:
		return Rejected
	default:
		return NoObstacle
	}
}

// dependsOnlyOnValues says that a run has read typed values, and that no missing file can have ended it.
func dependsOnlyOnValues(t *executor.Target, r *trace.Result) bool {
	return len(r.Values) > 0 && t.Deterministic()
}

func (k *Keeper) noteTrial(r *trace.Result) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.noteTrialLocked(r)
}

func (k *Keeper) noteTrialLocked(r *trace.Result) {
	t := &k.trials
	if !t.any.Swap(true) {
		t.served, t.refused, t.statuses, t.seed = map[uint64]bool{}, map[uint64]bool{}, map[int]bool{}, maphash.MakeSeed()
	}
	t.reached = t.reached || len(r.Hits) > 0
	if len(t.served) > sizeChecks {
		return
	}
	obstacle := obstacleOf(k.target, r)
	// Only a full run shows whether a run that was cut short hangs.
	if t.first == NoObstacle || t.first == Hung && r.Limit != trace.StepLimit && obstacle != NoObstacle {
		t.first = obstacle
	}
	var path uint64
	for _, hit := range r.Hits {
		path += maphash.Comparable(t.seed, hit.Slot)
	}
	switch {
	case obstacle == NoObstacle:
		t.served[path] = true
		t.servedTypical = t.servedTypical || t.typical.from <= len(r.Input) && len(r.Input) <= t.typical.to
	case (obstacle == GaveUp || obstacle == Rejected) && len(t.refused) <= fewPaths:
		t.refused[path] = true
		if obstacle == GaveUp {
			t.statuses[r.Status] = true
		}
	}
}

func (t *trials) noteLastWords(target *executor.Target, run *Run) {
	if t.lastWords == nil && obstacleOf(target, &run.Result) != NoObstacle {
		t.lastWords = run.Stderr
	}
}

// Obstacle returns what kept the campaign from testing the program, and what the program wrote then.
// With searched, some runs took place that the keeper may not have heard of. Under Test-Comp's rules
// any run is a test.
func (k *Keeper) Obstacle(searched bool) (obstacle Obstacle, lastWords []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	t := &k.trials
	if !t.any.Load() && !searched {
		return NoRun, nil
	}
	// The typical input had low limits, so it only hung if something has.
	hung := slices.ContainsFunc(k.findings, func(f *finding) bool { return f.Kind == output.KindHang && !f.Stale })
	if t.typical.obstacle == Hung && !hung {
		t.typical.obstacle = NoObstacle
	}
	if !t.any.Load() && k.target.Source == trace.Harness { // no run passed a site, so all were alike
		return t.typical.obstacle, t.lastWords
	}
	if !t.any.Load() {
		return NoObstacle, nil
	}
	// To reject long inputs is usual, so beside that any served input counts.
	onlySizeChecks := t.typical.obstacle != NoObstacle && t.typical.obstacle != Rejected && !t.servedTypical && len(t.served) <= sizeChecks
	served := len(t.served) > 0 && !onlySizeChecks
	// A program that has no branch left to cover has not stopped short of any. But a harness without
	// branches may be all that stands before a library.
	branches := Count(k.program, k.covered).Branches
	complete := k.uncovered == 0 && (branches > 0 || k.target.Source != trace.Harness)
	answered := len(t.served)+len(t.refused) > 0
	// Before it misses its file, a program may take many paths. A harness may then just return.
	returnsAtOnce := t.typical.obstacle == NoObstacle && len(t.refused) == 0 && len(t.served) <= sizeChecks
	if t.typical.missesFile && !complete && answered && len(t.statuses) <= 1 && (!served || returnsAtOnce) {
		return GaveUp, t.lastWords
	}
	if k.target.TestComp || served || len(t.refused) > fewPaths || len(t.statuses) > 1 || complete && answered {
		return NoObstacle, nil
	}
	if t.typical.obstacle != NoObstacle {
		return t.typical.obstacle, t.lastWords
	}
	return t.first, t.lastWords
}

// Reached reports whether any run has passed a site.
func (k *Keeper) Reached() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.trials.reached
}
