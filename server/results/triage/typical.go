package triage

import (
	"bytes"
	"syscall"
	"time"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// The limits of a typical input are low, so that a program that hangs holds nothing up.
const typicalSteps, typicalTime = 1_000_000, 50 * time.Millisecond

// plainSize passes most checks of an input's length.
const plainSize = 64

// typicalInputs says what plain inputs meet, in sizes from one to another.
type typicalInputs struct {
	obstacle Obstacle
	from, to int
	// missesFile says that the program complained of a file that is not there.
	missesFile bool
}

// tryTypicalInputs sees how plain inputs of a few sizes end. Where two of one size meet the same
// obstacle, their content is not the cause. If the program gives up, a new process hears why.
func (c *confirmer) tryTypicalInputs() (err error) {
	if c.target.TestComp || !c.target.TakesAnyBytes() || c.target.Source == trace.Args {
		return nil
	}
	limits := c.keeper.Limits
	limits.Steps, limits.Time = typicalSteps, min(limits.Time, typicalTime)
	var typical typicalInputs
	for _, size := range []int{16, plainSize, 256, 1024} {
		size = min(size, limits.Bytes)
		obstacle, err := c.obstacleAt(size, limits)
		if err != nil {
			return err
		}
		if typical.obstacle == NoObstacle && obstacle != NoObstacle {
			typical = typicalInputs{obstacle: obstacle, from: size}
		}
		if obstacle != NoObstacle && obstacle == typical.obstacle {
			typical.to = size
		}
	}
	var run *Run
	switch {
	case typical.obstacle == GaveUp || typical.obstacle == Rejected || typical.obstacle == Overran:
		run, err = c.spawns.glance(Sequence{make([]byte, typical.from)}, limits)
	case typical.obstacle == NoObstacle && c.target.Program.Needs.Uses(abi.OpensFiles):
		run, err = c.spawns.glance(Sequence{make([]byte, min(plainSize, limits.Bytes))}, limits)
	}
	// This is the C library's text, which perror and strerror give.
	typical.missesFile = run != nil && bytes.Contains(bytes.ToLower(run.Stderr), []byte(syscall.ENOENT.Error()))
	c.keeper.noteTypical(typical, run)
	return err
}

// obstacleAt returns the obstacle that two plain inputs of this size both meet.
func (c *confirmer) obstacleAt(size int, limits trace.Limits) (both Obstacle, err error) {
	for i, filler := range []byte{0, '0'} {
		r, err := repeat(c.forks, Sequence{bytes.Repeat([]byte{filler}, size)}, limits)
		if err == nil && r.Ending != trace.Timeout {
			err = c.considerFindings(&r, false, true)
		}
		obstacle := obstacleOf(c.target, &r)
		if err != nil || obstacle == NoObstacle || i > 0 && obstacle != both {
			return NoObstacle, err
		}
		both = obstacle
	}
	return both, nil
}

// noteTypical takes the program's last words from run, unless that is nil.
func (k *Keeper) noteTypical(typical typicalInputs, run *Run) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.trials.typical = typical
	if typical.missesFile {
		k.trials.lastWords = run.Stderr
	}
	if run != nil {
		k.trials.noteLastWords(k.target, run)
	}
}
