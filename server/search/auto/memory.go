package auto

import (
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/auto/solver"
	"fizz/server/target/trace"
)

const (
	// leastWorkspace is small beside fizz's code, and leaves inputs of the usual lengths alone.
	leastWorkspace = 2 << 20
	// A batch may take one part in this many of the workspace. The target's region holds it once more.
	batchShare = 16
	// The hints' index of an input takes four bytes for each byte, and so an eighth of the workspace.
	indexShare = 32
	// A trace's records, or an input's values, may take half of the workspace. Each is held by the
	// region, the decoder and a stage or two. In bytes:
	recordSize, valueSize = 160, 48
)

// workspace is the memory in which the stages copy and take apart the input at hand.
func workspace(maxMemory int64) int { return int(max(maxMemory, leastWorkspace)) }

// LongestInput is the length up to which all stages work on an input, for that Options.MaxMemory.
// A longer one is at most trimmed and mutated.
func LongestInput(maxMemory int64) int { return solver.LongestInput(workspace(maxMemory)) }

// limitsWithin shortens the traces to what the memory holds.
func limitsWithin(maxMemory int64, limits trace.Limits) trace.Limits {
	limits.Records = min(limits.Records, max(workspace(maxMemory)/2/recordSize, hintRecords))
	return limits
}

func (s *Search) batchBytes() int { return workspace(s.options.MaxMemory) / batchShare }

func (s *Search) tooLong(e *entry) bool { return len(e.Input) > LongestInput(s.options.MaxMemory) }

// canKeep reports whether a run's input is worth copying, or would be forgotten at once.
func (s *Search) canKeep(r *trace.Result) bool {
	whole := entry{Seed: mutate.Seed{Input: slices.Clip(r.Input)}}
	if !s.untyped() {
		whole.Values = slices.Clip(r.Values)
	}
	return whole.size() <= int64(workspace(s.options.MaxMemory))/2
}

// forget holds the kept inputs to the search's memory.
func (s *Search) forget() {
	limit := s.options.MaxMemory
	for s.states.bytes > limit/2 {
		s.states.halve()
	}
	if s.corpus.bytes > limit/2 {
		s.corpus.shrink(limit / 3)
	}
}
