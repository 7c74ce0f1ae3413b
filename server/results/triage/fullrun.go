package triage

import "fizz/server/target/trace"

// runInFull judges an input with no limit on steps. A new process does that, so that a hang is
// waited for only once; forks only see whether a harness was setting itself up.
func (k *Keeper) runInFull(forks, spawns *Examiner, item unfinished) (*Run, error) {
	limits := k.Limits
	limits.Steps = 0
	run, err := spawns.Examine(Sequence{item.input}, limits)
	if err != nil {
		return nil, err
	}
	if err := k.takeFullRun(item.analysis, run); err != nil {
		return nil, err
	}
	if k.target.Source == trace.Harness && len(run.Bugs) == 0 && k.backlog.isFirstAt(item.cutAt) {
		_, err = k.priming(forks, limits).Try(item.input)
	}
	if run.Ending == trace.Timeout && item.urgency == imported && k.backlog.longRuns < maxLongRuns {
		k.backlog.longRuns++
		long, err := spawns.Examine(Sequence{item.input}, longer(limits))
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

func (k *Keeper) hasStopped() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.stopped
}

func (k *Keeper) takeFullRun(analysis string, run *Run) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.noteTrial(&run.Result)
	k.trials.noteLastWords(k.target, run)
	if k.isHarmless(&run.Result) && !run.Rejected && k.corpus.Add(&run.Result).Covers() {
		if err := k.output.AddInput(run.Input); err != nil {
			return err
		}
	}
	return k.recordAll(analysis, run)
}
