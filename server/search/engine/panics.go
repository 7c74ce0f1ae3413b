package engine

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// After this many panics without one whole batch between them, nothing of the search works. A guess.
const maxPanicsInARow = 100

// errDropped is what Run returns to a stage that has panicked while it looked at a result.
var errDropped = errors.New("a stage panicked")

// Panic is a fault of fizz in a stage of a search.
type Panic struct {
	Message string
	Stack   []byte
	// Input is the one that the stage was working on.
	Input []byte
}

// Search is work on an engine that can go on after a panic.
type Search interface {
	// Run goes on where it last stopped.
	Run() error
	// Subject is the input that it is working on.
	Subject() []byte
	// Drop gives up the piece of work that Run was at, and whatever that may have left half done.
	Drop()
}

// Persist runs a search to its end. If OnPanic is set, a panic costs only one piece of its work.
func (e *Engine) Persist(s Search) error {
	err := e.guard(s.Subject, s.Run)
	for errors.Is(err, errDropped) {
		if e.panicsInARow >= maxPanicsInARow {
			return fmt.Errorf("the search failed %d times in a row, by a fault of fizz, so the program is not fully tested; "+
				"please report it, and try the other --strategy meanwhile", e.panicsInARow)
		}
		err = e.guard(s.Subject, func() error {
			s.Drop()
			return s.Run()
		})
	}
	return err
}

// ObserveAsStage adds an observer that is part of the search, so that Persist survives its panics.
func (e *Engine) ObserveAsStage(o Observer) {
	e.Observe(func(analysis string, r *trace.Result, gain *coverage.Gain) (err error) {
		defer e.recoverOn(r)
		return o(analysis, r, gain)
	})
}

// guard turns a panic in work into errDropped. A panic in the executor, or in an observer that is not
// part of the search, stays a panic, because going on might lose a finding.
func (e *Engine) guard(subject func() []byte, work func() error) (err error) {
	defer func() {
		if e.OnPanic == nil || e.inBatch {
			return
		}
		cause := recover()
		if cause != nil {
			e.report(cause, subject())
			err = errDropped
		}
	}()
	return work()
}

// show gives a result to a stage, and reports whether it wants more.
func (e *Engine) show(visit trace.Visit, i int, r *trace.Result) bool {
	defer e.recoverOn(r)
	return visit(i, r)
}

// recoverOn is deferred. It keeps a stage's panic from the executor, which can then finish its
// hand-over, so that the other results in it are not lost.
func (e *Engine) recoverOn(r *trace.Result) {
	if e.OnPanic == nil {
		return
	}
	cause := recover()
	if cause != nil {
		e.report(cause, r.Input)
		e.dropped = true
	}
}

func (e *Engine) report(cause any, input []byte) {
	e.panicsInARow++
	e.OnPanic(Panic{Message: fmt.Sprint(cause), Stack: debug.Stack(), Input: slices.Clone(input)})
}
