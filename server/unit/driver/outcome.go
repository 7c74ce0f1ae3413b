package driver

import (
	"fizz/server/target/trace"
	"fizz/server/unit/plan"
)

// Ending says how a test ended. The first four are also the driver's messages.
type Ending uint8

// The endings.
const (
	Passed   Ending = iota // the call under test returned
	Faulted                // see Outcome.Harm
	Rejected               // a constructor failed, an assumption does not hold, or it takes too much memory
	Ended                  // it called a function that does not return
	marked                 // a message: the call under test begins
	block                  // a message: a block of memory follows
	tries                  // a message: a run under a mutant begins
	tried                  // a message: it has ended
	TooLong                // it met a limit
)

// DeathCost is how many runs take as long as one that ends its process.
const DeathCost = 200

// Access says what the code did at a bad address.
type Access uint8

// The accesses.
const (
	Reads Access = iota
	Writes
	Frees
)

// Outcome is what a run of a test showed.
type Outcome struct {
	Ending Ending
	// Began says that the call under test was made.
	Began bool
	// SetUp and Records are the conditions that were evaluated before and during that call.
	SetUp, Records []trace.Record
	Result         *trace.Result
	// Died says that the run took its process with it, which costs as much as many runs.
	Died bool

	Harm plan.Harm
	// Code is the address of the instruction that faulted.
	Code uint64
	// Buffer, unless nil, is the part of the test that the fault was in or next to, at Offset.
	Buffer *plan.Value
	Offset int
	Access Access

	block         int
	before, after Memory
}

// read sorts a result's records into the code's own and the driver's messages.
func (r *Runner) read(result *trace.Result) {
	o := &r.outcome
	*o = Outcome{Ending: TooLong, Result: result, block: none}
	said := messages{site: r.saySite, records: result.Records}
	for {
		start := len(result.Records) - len(said.records)
		first, second, ok := said.next()
		if end := len(result.Records) - len(said.records) - 1; !ok {
			o.take(result.Records[start:])
			break
		} else if end > start {
			o.take(result.Records[start:end])
		}
		o.hear(first, second, &said)
	}
	switch result.Ending {
	case trace.Crash, trace.Sanitized, trace.Aborted, trace.Asserted:
		o.Died = true
		if o.Ending != Faulted {
			o.Ending, o.Harm = Faulted, plan.Crash
		}
		o.Code = result.Address
	case trace.Timeout, trace.OutOfMemory:
		o.Died, o.Ending = true, TooLong
	}
}

func (o *Outcome) take(records []trace.Record) {
	switch {
	case len(records) == 0:
	case o.Began:
		o.Records = records
	default:
		o.SetUp = records
	}
}

func (o *Outcome) hear(first, second uint64, said *messages) {
	switch kind := Ending(first); kind {
	case marked:
		o.Began = true
	case block:
		memory := &o.before
		if o.Began {
			memory = &o.after
		}
		*memory = append(*memory, said.block(first, second))
	case Faulted:
		number, offset, _ := said.next()
		o.Ending, o.Harm, o.Access, o.Code = Faulted, min(plan.Harm(first>>8), plan.OtherHarm), Access(first>>16), second
		o.block, o.Offset = int(int32(number)), int(offset)
	case Passed, Rejected, Ended:
		o.Ending = kind
	}
}

// messages reads the pairs of numbers that the driver said.
type messages struct {
	site    uint32
	records []trace.Record
}

func (m *messages) next() (first, second uint64, ok bool) {
	for i := range m.records {
		if said := &m.records[i]; said.Site == m.site {
			m.records = m.records[i+1:]
			return said.Left, said.Right, true
		}
	}
	m.records = nil
	return 0, 0, false
}
