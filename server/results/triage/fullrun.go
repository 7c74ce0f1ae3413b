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
		_, err = forks.TryPrimer(item.input, limits)
	}
	return run, err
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
