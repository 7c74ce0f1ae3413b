// Package ledger remembers how each outcome was covered, or how close the search came.
package ledger

import (
	"fizz/server/coverage"
	"fizz/server/program"
	"fizz/server/trace"
)

// Ledger may be used concurrently.
type Ledger struct{}

// New returns an empty ledger.
func New(*program.Program) *Ledger { return &Ledger{} }

// Observe hears of every run that was novel to a search.
func (l *Ledger) Observe(string, *trace.Result, *coverage.Gain) {}

// Tried hears of an attempt of the solver at an outcome.
func (l *Ledger) Tried(uint32, uint64) {}
