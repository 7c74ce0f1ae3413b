package auto

import (
	"slices"

	"fizz/server/search/auto/mutate"
	"fizz/server/search/auto/solver"
	"fizz/server/target/trace"
)

const (
	// leastWorkspace is small beside fizz's own code, and so large that inputs of the usual lengths
	// never meet a bound.
	leastWorkspace = 2 << 20
	// A batch may take one part in batchShare of the workspace. The target's region holds a second
	// copy of it. A guess.
	batchShare = 16
	// The hints index one part in indexShare of the workspace's size. The index takes four bytes for
	// each byte of input, which comes to an eighth of the workspace.
	indexShare = 32
	// A trace's records, or an input's values, may take one part in traceShare of the workspace. A guess.
	traceShare = 2
	// recordSize and valueSize estimate the bytes that one record and one value take in all their
	// copies: in the region, in the decoder, and in a stage or two.
	recordSize = 160
	valueSize  = 48

	// The corpus may take one part in keptShare of Options.MaxMemory, and so may a stage. A corpus that
	// outgrows that shrinks to one part in shrunkShare, so that it need not shrink again soon.
	keptShare   = 2
	shrunkShare = 3
)

// workspace is the memory in which the stages copy and take apart the input at hand.
func workspace(maxMemory int64) int { return int(max(maxMemory, leastWorkspace)) }

// LongestInput is the length up to which all stages work on an input, for that Options.MaxMemory.
// A longer one is at most trimmed and mutated.
func LongestInput(maxMemory int64) int { return solver.LongestInput(workspace(maxMemory)) }

// longestMade is the length up to which a stage may extend an input in one step.
func (s *shared) longestMade() int {
	return min(s.options.Limits.Bytes, LongestInput(s.options.MaxMemory))
}

// limitsWithin shortens the traces to what the memory holds.
func limitsWithin(maxMemory int64, limits trace.Limits) trace.Limits {
	limits.Records = min(limits.Records, max(workspace(maxMemory)/traceShare/recordSize, hintRecords))
	return limits
}

func (s *shared) batchBytes() int { return workspace(s.options.MaxMemory) / batchShare }

func (s *shared) tooLong(e *entry) bool { return len(e.Input) > LongestInput(s.options.MaxMemory) }

// canKeep reports whether a run's input fits in the corpus. One that does not is never copied.
func (s *shared) canKeep(r *trace.Result) bool {
	whole := entry{Seed: mutate.Seed{Input: slices.Clip(r.Input)}}
	if !s.untyped() {
		whole.Values = slices.Clip(r.Values)
	}
	return whole.size() <= int64(workspace(s.options.MaxMemory))/keptShare
}

// forget drops inputs until the corpus and the stages are within their memory.
func (s *Search) forget() {
	memory := s.options.MaxMemory
	for _, each := range s.stages {
		each.forget(memory / keptShare)
	}
	if s.corpus.bytes > memory/keptShare {
		s.corpus.shrink(memory / shrunkShare)
	}
}
