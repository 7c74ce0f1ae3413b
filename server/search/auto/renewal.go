package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// Once in renewalInterval batches, the process is checked by running some kept inputs, the witnesses.
	renewalInterval = 32
	witnesses       = 3
	// The checks take at most one part in checkShare of the time.
	checkShare = 16
	// Witnesses of fewer than leastWitnessSteps together tell too little.
	leastWitnessSteps = 1000
	// The process is spoilt if they take spoiltFactor times fewer steps than they did. It is checked at
	// once after a batch of mutants that took suspiciousFactor times fewer than their parents.
	spoiltFactor     = 3
	suspiciousFactor = 16
	// A new process costs about renewalCost.
	renewalCost = 5_000_000
	// Whenever the campaign has become sparingGrowth times as long, one spoilt process may go on for one part
	// in sparedShare of that time.
	sparingGrowth = 4
	sparedShare   = 8
)

// renewal replaces a harness's process once an input has spoilt it, for example by setting a limit on
// memory that makes every later run give up at once. The search would otherwise test nothing from then on.
// Some spoilt processes are spared for a while, since a bug may need many runs in such a state.
type renewal struct {
	*shared
	// due is the number of batches at which the process is checked next.
	due int
	// falseAlarms counts the new processes in a row that changed nothing. Each doubles the interval.
	falseAlarms int
	// notBefore is the cost before which there is no check, and nextSparing that from which a process is spared.
	notBefore, nextSparing uint64
}

func (r *renewal) isDue() bool {
	if r.options.Source != trace.Harness || r.without[nameRenewal] || r.cost() < r.notBefore {
		return false
	}
	return r.batches >= r.due || r.endedAtOnce && r.falseAlarms == 0
}

// check runs a few kept inputs again. If they now end far sooner than they did, the process is replaced.
func (r *renewal) check() error {
	if !r.isDue() {
		return nil
	}
	r.endedAtOnce = false
	const maxFalseAlarms = 16
	r.due = r.batches + renewalInterval<<min(r.falseAlarms, maxFalseAlarms)
	var total uint64
	r.mutants.reset()
	for range witnesses {
		e := r.pickWitness()
		if e.ending == trace.Normal { // a hang would take long, and a crash would end the process
			r.mutants.add(e.Input)
			total += e.steps
		}
	}
	if total < leastWitnessSteps || total > witnesses*batchCost {
		return nil
	}
	before := r.cost()
	spoilt, err := r.endSooner(total, false)
	now := r.cost()
	r.notBefore = before + checkShare*(now-before)
	if !spoilt || err != nil {
		return err
	}
	if r.nextSparing == 0 { // the first is not spared, since the stages' work on the seeds would be lost
		r.nextSparing = sparingGrowth * now
	}
	if now >= r.nextSparing {
		r.notBefore, r.nextSparing = now+now/sparedShare, sparingGrowth*now
		return nil
	}
	r.ownCost += renewalCost
	stillSo, err := r.endSooner(total, true)
	r.falseAlarms++
	if !stillSo {
		r.falseAlarms = 0
	}
	return err
}

// pickWitness avoids the first input, whose run may have set the harness up.
func (r *renewal) pickWitness() *entry {
	kept := r.corpus.kept
	return mutate.Pick(&r.random, kept[min(1, len(kept)-1):])
}

// endSooner reports whether the inputs of the batch take far fewer steps than their former total.
func (r *renewal) endSooner(total uint64, newProcess bool) (bool, error) {
	b := trace.Batch{
		Inputs: r.mutants.list(), Limits: r.limits(allowanceFactor*total + firstSteps), Mode: trace.Screen, AllHits: true,
		NewProcess: newProcess, Analysis: nameRenewal,
	}
	var steps uint64
	err := r.engine.Run(&b, func(_ int, run *trace.Result) bool {
		steps += run.Steps
		return true
	})
	return spoiltFactor*steps < total, err
}
