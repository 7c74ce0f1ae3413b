package trace

import "time"

// Limits bound one run. Records, Bytes and Depth are the report's Config.
type Limits struct {
	Records int    // trace length
	Bytes   int    // input bytes read
	Depth   int    // stack entries, main included, checked at each record; 0 means no limit
	Steps   uint64 // counted cost; 0 means no limit
	Time    time.Duration
	Memory  int64 // bytes
	// Failures are the allocations that the run is refused.
	Failures Failures
	// SkipsWaits lets a run pay for a wait in steps and go on at once, if the program cannot tell.
	SkipsWaits bool
	// Timed has the time that a run spends without taking steps count as steps, once such runs have
	// wasted much of it. From then on a seed no longer repeats a search.
	Timed bool
}

// DefaultLimits are the most that a run may use unless the user says otherwise. A search starts far
// below them. They allow no trace, so Steps is what bounds a run.
var DefaultLimits = Limits{Bytes: 4 << 20, Steps: 50_000_000, Time: time.Second, Memory: 1 << 30}

// Padding says what a run reads after its input is used up.
type Padding uint8

// The paddings from PadSmall on are drawn for each value from Batch.Seed and the input's index.
const (
	PadZero   Padding = iota
	Pad85             // the byte 85
	PadSmall          // small numbers of the value's type
	PadRandom         // random bits
	PadEcho           // a value that this run read earlier from the same origin
	PadMixed          // any of the last three
	PaddingCount
)

// Guess says what the uninitialised locals of a task hold in a search. In a real run they hold what
// was left on the stack, which differs from one build to the next.
type Guess uint8

// Between them, the guesses have the kinds of value that are common on a stack.
const (
	GuessZero   Guess = iota // numbers are 0, and pointers are null
	GuessEmpty               // numbers are -1, and pointers lead to zeros
	GuessLinked              // numbers are 1, and pointers lead to more such pointers
	GuessCount
)

// Mode says what the runs of a batch report.
type Mode uint8

const (
	// Trace records every Boolean instruction, and visits every input.
	Trace Mode = iota
	// Focus is Trace for the site Batch.Site alone; the others cost almost nothing.
	Focus
	// Screen records nothing, and visits only Novel runs unless Batch.AllHits is set.
	Screen
)

// Batch is a set of independent runs. It is plain data.
type Batch struct {
	Inputs [][]byte
	Limits Limits
	Mode   Mode
	Site   uint32 // for Focus

	Padding Padding
	// MaxPadding bounds the padding that a run may read, in bytes. 0 leaves it to Limits.Bytes,
	// and NoPadding ends the run with its input, as a Test-Comp validator does.
	MaxPadding int
	Seed       uint64

	// AllHits asks for the hits of every run, novel or not.
	AllHits bool
	// Required lets AllHits leave out the hits of a run that misses one of these slots.
	Required []uint32
	// FirstWins says that the visitor will likely stop at the first run that passes Required and ends
	// normally. So the runner should have that run visited before it starts another.
	FirstWins bool
	// Guide is what counts as seen. Nil keeps the guide of the batch before.
	Guide *Guide
	// Changed, unless nil, lists the only slots of Guide that a runner needs if it has had every earlier guide.
	Changed []uint32
	// Watch is the least Guide.Watch at which Screen measures a slot's distance; 0 measures none.
	Watch uint8
	// States makes an unseen combination of the program's state variables count as novel. They
	// are looked at before each read that goes past the input.
	States bool
	// Hazards makes Trace record the hazards too, which are no conditions of the run's path.
	Hazards bool
	// Custom has the harness's LLVMFuzzerCustomMutator change each input before it runs, seeded by
	// Seed and the input's index, to at most Limits.Bytes. Result.Input is the changed input.
	Custom bool
	// Guess has no effect on a runner that takes no shortcuts.
	Guess Guess
	// Earlier are inputs that a harness gets before each of Inputs, in the same process. Their sites
	// are not counted, but if one ends badly, that is how the run ends.
	Earlier [][]byte
	// ListsAllocations asks for Result.Allocations.
	ListsAllocations bool
	// NewProcess starts the target anew first, so that a harness has nothing left of earlier runs.
	NewProcess bool
	// Rehearsal, unless it is zero, lets the runs depart from the program.
	Rehearsal Rehearsal
	// Analysis names who asked, for the statistics.
	Analysis string
}

// Rehearsal makes a run do what the program cannot, so that a search learns more from it. Such a run
// is always visited, but is never Novel, and leaves the Guide as it was. Only a real run proves anything.
type Rehearsal struct {
	// Lenient goes on past the program's Assumptions when they fail.
	Lenient bool
	// Loop, unless 0, ends the run at the head of one of the program's Loops, counted from 1.
	Loop uint32
	// StateBytes, unless 0, says that each input ends in a state of that loop, which is this long. When
	// the run comes to the head, it takes that state and ends one iteration later.
	StateBytes int
}

// Rehearses reports whether the batch's runs are rehearsals.
func (b *Batch) Rehearses() bool { return b.Rehearsal.Lenient || b.Rehearsal.Loop != 0 }

// VisitsAll reports whether every run is visited, and not only those that are Novel.
func (b *Batch) VisitsAll() bool { return b.Mode != Screen || b.AllHits || b.Rehearses() }

// NoPadding is a value of Batch.MaxPadding.
const NoPadding = -1

// Guide is what the target compares a run with to decide whether it is novel.
// All three slices have one element for each slot.
type Guide struct {
	Seen    []uint8  // the union of the hit classes seen
	Closest []uint64 // the least distance seen
	Watch   []uint8  // how much the slot's distance matters; 0 is not at all
}

// Visit receives the result of Batch.Inputs[i], in order. Returning false ends the batch.
// It must not start another batch.
type Visit func(i int, r *Result) bool

// Runner runs batches. An error, a spent budget included, means that no more can be run:
// searches pass it up unchanged.
type Runner interface {
	Run(b *Batch, visit Visit) error
}

// Guessing is a Runner whose batches all have one Guess.
type Guessing struct {
	Runner
	Guess Guess
}

// Run implements Runner.
func (g Guessing) Run(b *Batch, visit Visit) error {
	batch := *b
	batch.Guess = g.Guess
	return g.Runner.Run(&batch, visit)
}

// Exactly returns the batch that runs these bytes and no more, as a validator will, and reports their hits.
func Exactly(input []byte, limits Limits) *Batch {
	return &Batch{Inputs: [][]byte{input}, Limits: limits, Mode: Screen, AllHits: true, MaxPadding: NoPadding}
}
