package trace

// Ending says how a run ended.
type Ending uint8

// The report's four endings are Normal, Crash, Timeout and Violation. The others are crashes to it.
const (
	Normal      Ending = iota // main returned, exit was called, or an assumption failed
	Aborted                   // abort was called
	Asserted                  // an assert failed
	Crash                     // a fatal signal
	OutOfMemory               // Limits.Memory
	Timeout                   // Limits.Time
	Violation                 // one of the counted limits; Result.Limit says which
	Sanitized                 // a sanitizer's report, which is on standard error
	EndingCount
)

// Limit names the counted limit that ended a run.
type Limit uint8

// Each is a field of Limits, but for PaddingLimit, which is Batch.MaxPadding.
const (
	NoLimit Limit = iota
	RecordLimit
	ByteLimit
	DepthLimit
	StepLimit
	PaddingLimit
	LimitCount
)

// Hit says how often a run passed a slot: one outcome of one site in one group of contexts.
type Hit struct {
	Slot uint32
	// Class has one bit set, for 1, 2, 3, 4-7, 8-15, 16-31, 32-63 or more passes.
	Class uint8
}

// Approach says that a run came closer than any before it to flipping the outcome in Slot.
type Approach struct {
	Slot uint32
	// NBytes counts the input bytes read until then.
	NBytes   uint32
	Distance uint64
	// Operands, Left and Right are as in a Record. Operands is NoOperands if there was no room.
	Operands    Operands
	Left, Right uint64
}

// Frame is a code address in the target or in one of its libraries.
type Frame struct {
	// Object is the file's path, and Address what its debug information calls the instruction.
	// A return address is already moved back into its call.
	Object  string
	Address uint64
}

// Evidence is what a run that ended badly tells of its bug. A search gets it only of novel runs.
// Unlike the rest of a Result, it may be kept.
type Evidence struct {
	// Stack is where the run ended or first called reach_error, innermost first and without the
	// runtime's own frames. For leaks it is where the first was allocated, and MoreStacks has the others.
	Stack      []Frame
	MoreStacks [][]Frame
	// Report is what a sanitizer or a failed assert had to say.
	Report []byte
	// Earlier are the last inputs that a harness ran in the same process, the oldest first.
	Earlier [][]byte
	// Loop has the sites that a hanging run was still passing.
	Loop []uint32
	// Warnings are UBSan's reports, in their order. All but the last have let the run go on.
	// A search hears of each place only once.
	Warnings []Warning
	// Failed are the allocations that failed because of Limits.Failures, however the run ended.
	Failed []Failed
}

// Warning is a check of UBSan that has failed.
type Warning struct {
	Check string
	Stack []Frame
}

// AllStacks returns Stacks and those of the Warnings and the Failed.
func (e *Evidence) AllStacks() [][]Frame {
	stacks := e.Stacks()
	for _, w := range e.Warnings {
		stacks = append(stacks, w.Stack)
	}
	for _, f := range e.Failed {
		stacks = append(stacks, f.Stack)
	}
	return stacks
}

// Stacks returns Stack and MoreStacks.
func (e *Evidence) Stacks() [][]Frame { return append([][]Frame{e.Stack}, e.MoreStacks...) }

// Result is what one run reported. Its slices are valid only until Visit returns.
type Result struct {
	Ending Ending
	Limit  Limit
	// Signal is set for a Crash.
	Signal int
	// Address tells apart the places of crashes, aborts, failed asserts, sanitizers' reports and
	// memory overruns. It is the same in every process, and 0 when unknown. At the StepLimit it is
	// 1 + the site at which the steps ran out.
	Address uint64
	// Exited says that main returned Status, or that the program called exit with it.
	Exited bool
	Status int
	Evidence
	// Overflow says that a Crash ran out of stack.
	Overflow bool
	// Lost says that the run damaged fizz's memory or processes, so that only its input is known. It
	// ends in a Violation of no limit, unless the program is known to have hung or died of a signal.
	Lost bool
	// HeapDamaged says that the run wrote outside a block of fizz's arena, and survived.
	HeapDamaged bool
	// AfterCut says that the same process has had a run that ended early, which may be to blame.
	AfterCut bool
	// LeaksUnchecked says that LeakSanitizer cannot work. The first such run has its Report.
	LeaksUnchecked bool
	// Unread says that the program did not read from its standard input or its file.
	Unread bool
	// Rejected says that the harness returned -1: the input may guide a search, but joins no corpus.
	Rejected bool
	// WroteInput says that the run counts as Asserted because the harness changed its const input.
	WroteInput bool
	// SkippedWait says that the run has not waited where the program does; see Limits.SkipsWaits.
	SkippedWait bool
	// BeginsTiming says that from this run on, time counts as steps; see Limits.Timed.
	BeginsTiming bool
	// TooSlow says that it is the run's time that has met the StepLimit. Such a run is always Novel.
	TooSlow bool
	// LeftFiles says that a limit ended a harness's run and its worker, and that the scratch folder has files.
	LeftFiles bool
	// Promising says that a rehearsal passed a slot that no real run has.
	Promising bool
	// AtLoopHead says that a rehearsal ended at the head of its loop. Blob then ends in the loop's state.
	AtLoopHead bool
	// ErrorReached says that reach_error was called, from ErrorSite. The run goes on after it.
	ErrorReached bool
	ErrorSite    uint32
	// Steps is the run's counted cost: the sites that it executed and the values that it read.
	Steps uint64

	// Input is exactly the bytes read, padding included. Values tile it in order, unless it is
	// plain bytes or the run is Lost; see Layout.
	Input  []byte
	Values []Value
	// Records is the trace, without the instructions that ran before the first read.
	Records []Record
	Blob    []byte
	// Allocations has the place of each allocation, in their order, under Batch.ListsAllocations.
	Allocations []uint32

	// Novel says that the run showed something that the Guide lacks.
	// The fields below are filled only then, or under Batch.AllHits.
	Novel      bool
	Hits       []Hit
	Approaches []Approach
	// NewStateAt is how many bytes had been read when the run last entered an unseen state, or 0.
	NewStateAt uint32
	// NewLookup says that the run read an element of a watched table that no earlier run has.
	NewLookup bool
}

// Wide returns the operands of a record whose Operands is WideSigned or later.
func (r *Result) Wide(rec *Record) (left, right []byte) {
	both := r.Blob[rec.Left : rec.Left+2*rec.Right]
	return both[:rec.Right], both[rec.Right:]
}
