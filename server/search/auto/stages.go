package auto

import (
	"fizz/server/search/coverage"
	"fizz/server/target/trace"
)

// stageTable lists the stages. The first that applies must always have work. Where the stages
// are offered something, they are asked in this order.
//
// The least shares are guesses: mutation gets most because its runs are the cheapest, and a harness
// that brings its own mutator is taken to know its format best. The share of tokens follows what it finds.
var stageTable = []stageRow{
	{name: nameMutation, leastShare: 8, applies: (*shared).mayMutate, create: newMutationStage},
	{name: nameSolver, leastShare: 3, applies: (*shared).mayMutate, create: newSolverStage},
	{name: nameStates, leastShare: 3, applies: (*shared).tracksStates, create: newStatesStage},
	{name: nameStepping, leastShare: 32, applies: (*shared).hasLoops, create: newSteppingStage},
	{name: nameAssumptions, leastShare: 256, applies: (*shared).hasAssumptions, create: newAssumptionsStage},
	{name: nameDeepening, leastShare: 1, applies: always, create: newDeepeningStage},
	{name: nameTokens, leastShare: 32, applies: mutatesTexts, create: newTokensStage},
	{name: nameCompletion, leastShare: 1, applies: completesWords, create: newCompletionStage},
	{name: nameTrimming, leastShare: 6, applies: (*shared).mayMutateBytes, create: newTrimmingStage},
	{name: nameHints, leastShare: 3, applies: (*shared).mayMutateBytes, create: newHintsStage},
	{name: nameHazards, leastShare: 1, applies: (*shared).seeksFaults, create: newHazardsStage},
	{name: nameCustom, leastShare: 16, applies: hasCustomMutator, create: newCustomStage},
	{name: nameDiff, leastShare: 48, applies: hasChange, create: newDiffStage},
	{name: nameArguments, leastShare: 16, applies: takesArguments, create: newArgumentsStage},
	{name: Timing, leastShare: 16, applies: isTimed, create: newTimingStage},
	{name: nameAllocations, leastShare: 16, applies: hasGuest, create: newGuestStage},
}

// stageRow describes a stage.
type stageRow struct {
	// name is the one that --without accepts.
	name string
	// leastShare is the stage's share of the time, relative to the others, when no stage gains anything.
	leastShare float64
	// applies reports whether the stage is of use for the program.
	applies func(*shared) bool
	create  func(*shared) stage
}

func always(*shared) bool { return true }

// stage is one way to make inputs. Its type holds its own state, and embeds shared for what all
// stages use. It also embeds noHooks, so that turn is the only method that it must write.
type stage interface {
	// turn does a small piece of work, about one batch, and reports whether there was any to do.
	// It takes the work off its queue first, so that work which makes it panic is not repeated.
	turn() (worked bool, err error)

	// observe hears of every novel run. kept is the corpus's copy of the input, or nil.
	observe(r *trace.Result, gain *coverage.Gain, kept *entry)
	// takeInput is offered an input that the corpus has kept. If it returns true, the later stages
	// are not offered that input.
	takeInput(e *entry, gain *coverage.Gain) bool
	// takeEdge is offered an edge that another stage has failed to flip, and an input that passes
	// it. It works on the edge at once, or returns false.
	takeEdge(e edge, from *entry) (taken bool, err error)
	// backoff divides the stage's least share. It is above 1 when the stage expects to gain little,
	// and below 1 when it expects to gain much.
	backoff() float64
	// forget drops state until the stage holds at most that many bytes of its own.
	forget(limit int64)
	// abandon drops whatever a panic may have left half done.
	abandon()
}

// noHooks gives a stage the methods that it has no use for.
type noHooks struct{}

func (noHooks) observe(*trace.Result, *coverage.Gain, *entry) {}
func (noHooks) takeInput(*entry, *coverage.Gain) bool         { return false }
func (noHooks) takeEdge(edge, *entry) (bool, error)           { return false, nil }
func (noHooks) backoff() float64                              { return 1 }
func (noHooks) forget(int64)                                  {}
func (noHooks) abandon()                                      {}

// peers is how a stage passes work to the others without knowing them.
type peers interface {
	offerInput(e *entry, gain *coverage.Gain)
	offerEdge(e edge, from *entry) (taken bool, err error)
}

// stageList holds the stages of one search, in the order of the table.
type stageList []stage

func (l stageList) offerInput(e *entry, gain *coverage.Gain) {
	for _, each := range l {
		if each.takeInput(e, gain) {
			return
		}
	}
}

func (l stageList) offerEdge(e edge, from *entry) (bool, error) {
	for _, each := range l {
		taken, err := each.takeEdge(e, from)
		if taken || err != nil {
			return taken, err
		}
	}
	return false, nil
}
