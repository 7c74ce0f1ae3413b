package campaign

import (
	"cmp"
	"slices"
	"time"

	"fizz/server/search/auto"
	"fizz/server/search/paper"
	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// autoRecords bounds the traces that the solver asks for.
const autoRecords = 100_000

// defaultMaxLen is libFuzzer's.
const defaultMaxLen = 4096

// boundLength sets the length of byte inputs, which no stage may then exceed.
func (o *Options) boundLength(longestSeed int) {
	o.Limits.Bytes = cmp.Or(o.Limits.Bytes, min(max(defaultMaxLen, longestSeed), abi.MaxBytes))
	o.OptimizerLimits.Bytes = o.Limits.Bytes
}

// lessCode is the part of a bound on resident memory that fizz's own code leaves for data. A bound
// that cannot hold the code is only a wish, so half of it always remains.
func lessCode(memory int64) int64 {
	const codeSize = 28 << 20 // the pages of the executable that a campaign touches
	return max(memory-codeSize, memory/2)
}

// orDefaults fills the zero fields of l.
func orDefaults(l, defaults trace.Limits) trace.Limits {
	return trace.Limits{
		Records: cmp.Or(l.Records, defaults.Records),
		Bytes:   cmp.Or(l.Bytes, defaults.Bytes),
		Depth:   cmp.Or(l.Depth, defaults.Depth),
		Steps:   cmp.Or(l.Steps, defaults.Steps),
		Time:    cmp.Or(l.Time, defaults.Time),
		Memory:  cmp.Or(l.Memory, defaults.Memory),
	}
}

// raisedLimits are the optimizer's, which also bound the confirming runs.
func (o *Options) raisedLimits() trace.Limits {
	l := orDefaults(o.OptimizerLimits, trace.DefaultLimits)
	l.Bytes, l.Steps = max(l.Bytes, o.Limits.Bytes), max(l.Steps, o.Limits.Steps)
	l.Time, l.Memory = cmp.Or(o.Limits.Time, l.Time), cmp.Or(o.Limits.Memory, l.Memory)
	return l
}

// searchLimits are those of the strategy. Auto starts far below its own and rises towards them.
func (o *Options) searchLimits() trace.Limits {
	if o.Strategy == Paper {
		return orDefaults(o.Limits, paper.DefaultLimits)
	}
	defaults := o.raisedLimits()
	defaults.Records = autoRecords
	limits := orDefaults(o.Limits, defaults)
	limits.SkipsWaits = !slices.Contains(o.Without, auto.Skipping)
	// A budget of executions is the way to repeat a search, which the clock would spoil.
	limits.Timed = o.MaxExecs == 0 && !slices.Contains(o.Without, auto.Timing)
	return limits
}

func (o *Options) optimizerTime() time.Duration {
	if o.Strategy != Paper {
		return 0
	}
	return cmp.Or(o.OptimizerTime, o.Time/10)
}

// finishingTime is the end of Time that the search leaves for confirming and for minimising the suite.
func (o *Options) finishingTime() time.Duration {
	return min(cmp.Or(o.Time, o.CPUTime)/100, time.Second)
}

// searchCPUTime leaves the rest of CPUTime for the meter's delay, the last confirmations and the output.
func (o *Options) searchCPUTime() time.Duration {
	perJob := 250 * time.Millisecond
	return o.CPUTime - min(o.CPUTime/2, o.CPUTime/100+time.Duration(o.Jobs+2)*perJob)
}

// confirmingTime is how long after the search its last results may still be confirmed.
func (o *Options) confirmingTime() time.Duration {
	return max(o.finishingTime()*3/4, 75*time.Millisecond)
}

func (o *Options) lastStartFromNow() time.Time {
	if o.LastStart.IsZero() || time.Until(o.LastStart) > o.LeastSearch {
		return o.LastStart
	}
	return time.Now().Add(o.LeastSearch)
}
