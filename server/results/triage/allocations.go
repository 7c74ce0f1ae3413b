package triage

import (
	"cmp"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/trace"
)

const (
	// A finding's allocation is looked for among this many, each of which costs a new process.
	maxCandidates = 48
	// An allocation is known again by its line and by this many functions, innermost first. That gets
	// past an xmalloc and an xstrdup.
	recognisingFrames = 3
)

// FailedAllocations describes those of a run.
func (e *Examiner) FailedAllocations(r *trace.Result) (list []output.FailedAllocation) {
	for _, failed := range r.Failed {
		a := output.FailedAllocation{Number: failed.Number, Count: failed.Count, Lasting: failed.Lasting}
		calls := Resolver(e.symbols.Resolve).stack(failed.Stack)
		own := slices.IndexFunc(calls, isOwn)
		if own >= 0 {
			calls = calls[own:]
			a.Location, a.Source = calls[0].Location(), sourceLine(e.target.Program, calls[0])
		}
		a.Stack = calls.describe()
		list = append(list, a)
	}
	return list
}

// FindFailures returns the failures that a finding needs. The target may have been rebuilt, so an
// allocation may have another place and another number now.
func (e *Examiner) FindFailures(f *output.Finding, inputs Sequence, limits trace.Limits) (trace.Failures, error) {
	limits.Failures = trace.Failures{}
	for _, wanted := range f.FailedAllocations[:min(len(f.FailedAllocations), trace.MaxFailures)] {
		found, err := e.findFailure(wanted, inputs[len(inputs)-1], limits)
		if err != nil {
			return limits.Failures, err
		}
		limits.Failures = limits.Failures.With(found)
	}
	return limits.Failures, nil
}

// findFailure goes by the number alone if it knows no allocation again.
func (e *Examiner) findFailure(wanted output.FailedAllocation, input []byte, limits trace.Limits) (trace.Failure, error) {
	candidates, err := e.candidatesFor(wanted, input, limits)
	if err != nil {
		return trace.Failure{}, err
	}
	earlier := limits.Failures
	var alike []trace.Failure
	for _, candidate := range candidates {
		limits.Failures = earlier.With(candidate)
		r, err := repeat(e.Executor, Sequence{input}, limits)
		if err != nil {
			return candidate, err
		}
		failed := e.FailedAllocations(&r)
		if len(failed) <= earlier.Len() || !hasSameCallers(failed[earlier.Len()], wanted) {
			continue
		}
		got := failed[earlier.Len()]
		if got.Source == wanted.Source || got.Location == wanted.Location && got.Number == wanted.Number {
			return candidate, nil
		}
		alike = append(alike, candidate)
	}
	return append(alike, trace.Failure{Place: trace.AnyPlace, Count: wanted.Number, Lasting: wanted.Lasting})[0], nil
}

// candidatesFor lists the allocations that have the wanted count at their place, nearest number first.
func (e *Examiner) candidatesFor(wanted output.FailedAllocation, input []byte, limits trace.Limits) ([]trace.Failure, error) {
	limits.Bytes = max(limits.Bytes, len(input))
	b := trace.Exactly(input, limits)
	b.ListsAllocations = true
	var places []uint32
	err := e.Run(b, func(_ int, r *trace.Result) bool {
		places = r.Allocations
		return true
	})
	var indices []int
	counts := map[uint32]uint32{}
	for i, place := range places {
		counts[place]++
		if counts[place] == wanted.Count {
			indices = append(indices, i)
		}
	}
	distance := func(index int) int { return max(index+1-int(wanted.Number), int(wanted.Number)-index-1) }
	slices.SortStableFunc(indices, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
	var candidates []trace.Failure
	for _, i := range indices[:min(len(indices), maxCandidates)] {
		candidates = append(candidates, trace.Failure{Place: places[i], Count: wanted.Count, Lasting: wanted.Lasting})
	}
	return candidates, err
}

func hasSameCallers(a, b output.FailedAllocation) bool {
	frames := min(len(a.Stack), len(b.Stack), recognisingFrames)
	return slices.EqualFunc(a.Stack[:frames], b.Stack[:frames], func(x, y output.Frame) bool { return x.Function == y.Function })
}
