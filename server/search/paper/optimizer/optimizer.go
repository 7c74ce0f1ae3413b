// Package optimizer is section 7 of the report: it runs again, with much higher limits,
// the inputs that a limit cut short.
package optimizer

import (
	"bytes"
	"cmp"
	"slices"

	"fizz/server/target/trace"
)

// A rerun can take a good part of a second, so a longer queue would never be worked off. Guesses.
const (
	maxInputs = 4096
	maxBytes  = 16 << 20
)

// Queue collects the inputs to run again. The zero value is ready. It is for one goroutine.
type Queue struct {
	// MaxBytes, unless 0, lowers the bound on the inputs that wait.
	MaxBytes int

	entries []entry
	bytes   int
	sites   map[uint32]struct{} // at which a violating run has ended
	running bool
}

type entry struct {
	input []byte
	steps uint64
}

// Note queues the input of a run that violated a limit, if it was kept as a test or is the first
// to end at its site. It ignores the results of Run itself.
func (q *Queue) Note(r *trace.Result, kept bool) {
	if r.Ending == trace.Violation {
		q.noteViolation(r, kept)
	}
}

func (q *Queue) noteViolation(r *trace.Result, kept bool) {
	if q.running || len(q.entries) == maxInputs || q.bytes+len(r.Input) > min(cmp.Or(q.MaxBytes, maxBytes), maxBytes) {
		return
	}
	first := q.firstAtItsSite(r)
	if !first && !kept {
		return
	}
	if !slices.ContainsFunc(q.entries, func(e entry) bool { return bytes.Equal(e.input, r.Input) }) {
		q.entries = append(q.entries, entry{slices.Clone(r.Input), r.Steps})
		q.bytes += len(r.Input)
	}
}

func (q *Queue) firstAtItsSite(r *trace.Result) bool {
	site := ^uint32(0) // stands for an empty trace
	if len(r.Records) > 0 {
		site = r.Records[len(r.Records)-1].Site
	}
	_, seen := q.sites[site]
	if seen {
		return false
	}
	if q.sites == nil {
		q.sites = map[uint32]struct{}{}
	}
	q.sites[site] = struct{}{}
	return true
}

// Run works off the queue, cheapest input first, and returns the runner's error unchanged.
// Keeping what the reruns cover is up to the runner.
func (q *Queue) Run(runner trace.Runner, limits trace.Limits, padding trace.Padding) error {
	q.running = true
	defer func() { q.running = false }()
	slices.SortStableFunc(q.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.steps, b.steps), cmp.Compare(len(a.input), len(b.input)))
	})
	batch := trace.Batch{Limits: limits, Mode: trace.Screen, Padding: padding, Analysis: "optimizer"}
	for len(q.entries) > 0 {
		input := q.entries[0].input
		batch.Inputs = append(batch.Inputs[:0], input)
		batch.Seed++
		if err := runner.Run(&batch, func(int, *trace.Result) bool { return true }); err != nil {
			return err
		}
		q.Drop()
	}
	return nil
}

// Subject returns the input that Run is at.
func (q *Queue) Subject() []byte {
	if len(q.entries) == 0 {
		return nil
	}
	return q.entries[0].input
}

// Drop takes that input off the queue.
func (q *Queue) Drop() {
	q.bytes -= len(q.Subject())
	q.entries = slices.Delete(q.entries, 0, min(1, len(q.entries)))
}
