package auto

import (
	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// The process is checked once in renewalInterval batches, with that many witnesses.
	renewalInterval = 32
	witnesses       = 3
	// Witnesses of fewer than leastWitnessSteps together tell too little.
	leastWitnessSteps = 1000
	// The process is spoilt if they take spoiltFactor times fewer steps than they did. It is checked at
	// once after a batch of mutants that took suspiciousFactor times fewer than their parents.
	spoiltFactor     = 3
	suspiciousFactor = 16
	// A new process costs about renewalCost.
	renewalCost = 5_000_000
)

// renewal replaces a harness's process once an input has spoilt it, for example by setting a limit on
// memory that makes every later run give up at once. The search would otherwise test nothing from then on.
type renewal struct {
	*shared
	// due is the number of batches at which the process is checked next.
	due int
	// falseAlarms counts the new processes in a row that changed nothing. Each doubles the interval.
	falseAlarms int
}

// check runs a few kept inputs again. If they now end far sooner than they did, the process is replaced.
func (r *renewal) check() error {
	if r.options.Source != trace.Harness || r.without[nameRenewal] || r.batches < r.due && (!r.endedAtOnce || r.falseAlarms > 0) {
		return nil
	}
	r.endedAtOnce = false
	const maxFalseAlarms = 16
	r.due = r.batches + renewalInterval<<min(r.falseAlarms, maxFalseAlarms)
	var total uint64
	r.mutants.reset()
	for range witnesses {
		e := r.pickWitness()
		r.mutants.add(e.Input)
		total += e.steps
	}
	if total < leastWitnessSteps || total > witnesses*batchCost {
		return nil
	}
	spoilt, err := r.endSooner(total, false)
	if !spoilt || err != nil {
		return err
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
