// Package fake runs Go functions as targets, so that a search can be tested without a compiler.
package fake

import (
	"errors"

	"fizz/server/target/trace"
)

// ErrBudget is what Run returns once Runner.Budget is spent.
var ErrBudget = errors.New("the execution budget is spent")

// Program is a target. It reads its input and makes its comparisons through the machine.
type Program func(m *Machine)

// Runner is a trace.Runner for one Program. It has no slots, so no run is Novel, and it
// enforces neither Limits.Time nor Limits.Memory.
type Runner struct {
	Program Program
	// Untyped gives the program its input whole, as plain bytes. Reads past its end give zeros.
	Untyped bool
	// Budget bounds Executions; 0 means no bound.
	Budget     uint64
	Executions uint64
	// Disturb, if set, may change each result, or keep it from being reported.
	Disturb func(r *trace.Result) (reported bool)
	// Observe, if set, sees every result before the batch's Visit does. Its error ends the batch.
	Observe func(b *trace.Batch, r *trace.Result) error

	machine Machine
}

// Run implements trace.Runner.
func (f *Runner) Run(b *trace.Batch, visit trace.Visit) error {
	for i := range b.Inputs {
		if f.Budget != 0 && f.Executions >= f.Budget {
			return ErrBudget
		}
		f.Executions++
		f.machine.untyped = f.Untyped
		r := f.machine.run(f.Program, b, i)
		if f.Disturb != nil && !f.Disturb(r) {
			continue
		}
		if f.Observe != nil {
			if err := f.Observe(b, r); err != nil {
				return err
			}
		}
		if (b.Mode != trace.Screen || b.AllHits) && !visit(i, r) {
			break
		}
	}
	return nil
}

// Execute runs the program once, padding with zeros and with no limits. The caller owns the result.
func Execute(p Program, input []byte) *trace.Result {
	return new(Machine).run(p, &trace.Batch{Inputs: [][]byte{input}}, 0)
}
