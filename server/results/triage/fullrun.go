package triage

import "fizz/server/target/trace"

// runInFull judges an input with no limit on steps. A new process does that, so that a hang is
// waited for only once; forks only see whether a harness was setting itself up.
func (b *backlog) runInFull(c *confirmer, item unfinished) (*Run, error) {
	k := b.keeper
	limits := k.fullLimits()
	run, err := c.spawns.Examine(Sequence{item.input}, limits)
	if err != nil {
		return nil, err
	}
	if err := k.noteFullRun(run); err != nil {
		return nil, err
	}
	if err := k.recordAll(item.analysis, run); err != nil {
		return nil, err
	}
	if k.target.Source == trace.Harness && len(run.Bugs) == 0 && b.isFirstAt(item.cutAt) {
		_, err = c.priming(limits).Try(item.input)
	}
	if run.Ending == trace.Timeout && item.urgency == imported && b.longRuns < maxLongRuns {
		b.longRuns++
		long, err := c.spawns.Examine(Sequence{item.input}, longer(limits))
		if err != nil {
			return nil, err
		}
		return run, k.Record(long)
	}
	return run, err
}

// A judge is slower than the program without fizz, and than the search. So where a crash is likely,
// a run that meets the time limit gets another of ten times the length, as fizz replay gives it.
// Of the imported inputs that hang, the first few get one.
const longRunFactor, maxLongRuns = 10, 2

func longer(limits trace.Limits) trace.Limits {
	limits.Time *= longRunFactor
	return limits
}

// noteFullRun counts a full run as a trial, and adds its input to the corpus if it belongs there.
func (k *Keeper) noteFullRun(run *Run) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.noteTrialLocked(&run.Result)
	k.trials.noteLastWords(k.target, run)
	if k.isHarmlessLocked(&run.Result) && !run.Rejected && k.corpus.Add(&run.Result).Covers() {
		return k.output.AddInput(run.Input)
	}
	return nil
}
