// Package ledger remembers how each outcome was covered, or how close the search came.
package ledger

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"time"

	"fizz/server/results/output"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// maxInput is how many bytes of an input are remembered.
const maxInput = 1024

// Ledger may be used concurrently.
type Ledger struct {
	// saved belongs to the goroutine that calls Save.
	saved saved
	start time.Time

	mu      sync.Mutex
	program *program.Program
	entries []entry // by outcome
	// had is apart from the entries, because every record of a trace is looked up in it.
	had []bool
	// changes grows whenever the ledger learns something.
	changes uint64
}

// entry is the first run that had an outcome or, until there is one, the closest.
type entry struct {
	input    *output.LedgerInput
	analysis string
	seconds  float64

	distance    float64
	left, right []byte
	advances    uint32

	attempts   uint32
	executions uint64
}

// New returns an empty ledger.
func New(p *program.Program) *Ledger {
	n := 2 * len(p.Sites)
	return &Ledger{
		program: p, entries: make([]entry, n), had: make([]bool, n), start: time.Now(),
	}
}

// run is a result on its way into the ledger. Its input is copied once, and only if it is needed.
type run struct {
	*trace.Result
	analysis string
	seconds  float64
	input    *output.LedgerInput
}

// Observe hears of every run that was novel to a search.
func (l *Ledger) Observe(analysis string, r *trace.Result, gain *coverage.Gain) {
	if !gain.Has(coverage.Outcomes) && len(r.Approaches) == 0 && len(r.Records) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	this := run{Result: r, analysis: analysis}
	for _, slot := range gain.Of(coverage.Slots) {
		outcome := l.program.OutcomeOf(slot)
		if l.had[outcome] {
			continue
		}
		e := &l.entries[outcome]
		l.had[outcome], e.left, e.right = true, nil, nil
		l.credit(e, &this)
	}
	for _, a := range r.Approaches {
		l.approach(l.program.OutcomeOf(a.Slot)^1, &trace.Record{Operands: a.Operands, Left: a.Left, Right: a.Right}, &this)
	}
	for i := range r.Records {
		record := &r.Records[i]
		other := 2 * record.Site
		if !record.Direction {
			other++
		}
		if !l.had[other] {
			l.approach(other, record, &this)
		}
	}
}

// approach considers operands with which a site did not have the outcome.
func (l *Ledger) approach(outcome uint32, record *trace.Record, this *run) {
	e, site := &l.entries[outcome], &l.program.Sites[outcome/2]
	if l.had[outcome] || record.Operands == trace.NoOperands || record.Operands != site.Operands || site.Pointers || site.Role == abi.Hazard {
		return
	}
	var words [16]byte
	left, right := words[:8], words[8:]
	if record.Operands >= trace.WideSigned {
		left, right = this.Wide(record)
	} else {
		binary.LittleEndian.PutUint64(left, record.Left)
		binary.LittleEndian.PutUint64(right, record.Right)
	}
	d := Distance(record.Operands, left, right)
	if e.left != nil && d >= e.distance || len(left) == 0 {
		return
	}
	e.distance, e.left, e.right = d, append([]byte{}, left...), append([]byte{}, right...)
	e.advances++
	l.credit(e, this)
}

// Distance says how far apart the operands of a comparison were.
func Distance(kind trace.Operands, left, right []byte) float64 {
	if kind >= trace.WideSigned {
		return math.Abs(trace.WideDifference(kind, left, right))
	}
	return math.Abs(trace.Difference(kind, binary.LittleEndian.Uint64(left), binary.LittleEndian.Uint64(right)))
}

func (l *Ledger) credit(e *entry, this *run) {
	if this.input == nil {
		this.input, this.seconds = beginning(this.Result), time.Since(l.start).Seconds()
	}
	e.input, e.analysis, e.seconds = this.input, this.analysis, this.seconds
	l.changes++
}

func beginning(r *trace.Result) *output.LedgerInput {
	in := &output.LedgerInput{Size: len(r.Input), Bytes: slices.Clone(r.Input[:min(len(r.Input), maxInput)])}
	if len(r.Values) == 0 || r.Values[0].Type == trace.Untyped {
		return in
	}
	in.Types = make([]byte, 0, min(len(r.Values), maxInput))
	for _, v := range r.Values {
		if v.End() > len(in.Bytes) {
			break
		}
		in.Types = append(in.Types, byte(v.Type))
	}
	return in
}

// Tried hears of an attempt of the solver at an outcome.
func (l *Ledger) Tried(outcome uint32, executions uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries[outcome].attempts++
	l.entries[outcome].executions += executions
	l.changes++
}
