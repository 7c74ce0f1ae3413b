package executor

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// HarnessOptions are what the user says about a harness. The zero value is the default.
type HarnessOptions struct {
	// AllMutators lets fizz's own mutations work beside a custom mutator.
	AllMutators bool
	// Dictionary holds words for a custom mutator's calls of LLVMFuzzerMutate.
	Dictionary [][]byte
	// OnlyASCII has a search give it only text.
	OnlyASCII bool
	// MaxBlockMiB, unless 0, is the size from which one allocation is a memory overrun.
	MaxBlockMiB int
	// WarningsPass says that UBSan's warnings fail nothing, so a crash must never count as one of them.
	WarningsPass bool
}

// entry says how the runtime comes to a harness.
type entry uint8

const (
	direct entry = iota // by calling LLVMFuzzerTestOneInput, or there is no harness
	driver              // by running main until it calls LLVMFuzzerRunDriver
	loop                // by running main until it comes to __AFL_LOOP or HF_ITER
	// missedLoop is that of a program whose main ends before its loop, so that it is no harness.
	missedLoop
)

func (t *Target) entersMain() bool { return t.entry == driver || t.entry == loop }

func (t *Target) entryOf(hello abi.Hello) entry {
	switch {
	case hello.Driver:
		return driver
	case t.entry == missedLoop:
		return missedLoop
	case hello.Loop && hello.Main && !hello.Harness && !t.Program.Verifier:
		return loop
	default:
		return direct
	}
}

// missEntry deals with a start that has not come to the harness. It returns nil if another is to be tried.
func (t *Target) missEntry(newLibrary string, cause error) error {
	switch {
	case t.canAdd(newLibrary):
		t.seen.add(newLibrary)
		return ErrNewLibrary
	case t.entry == loop && errors.Is(cause, errDied):
		t.entry, t.Source = missedLoop, trace.Nondet
		return nil
	case errors.Is(cause, errDied):
		return fmt.Errorf("%w\nits main must call LLVMFuzzerRunDriver; give it any arguments that it needs for that after --", cause)
	default:
		return cause
	}
}

// MissesLoop reports whether the program has __AFL_LOOP or HF_ITER, but fizz runs all its main for each input.
func (t *Target) MissesLoop() bool { return t.entry == missedLoop }

// SourceAlone is how the program takes its input without fizz. It is Source, but for a loop.
func (t *Target) SourceAlone() trace.Source {
	switch {
	case t.entry != loop:
		return t.Source
	case t.command.takesFile():
		return trace.File
	default:
		return trace.Stdin
	}
}

// OwnMutatorOnly reports whether the harness's custom mutator must make all of a search's inputs.
func (t *Target) OwnMutatorOnly() bool { return t.CustomMutator && !t.command.Harness.AllMutators }

// TakesAnyBytes reports whether fizz may make up inputs outside the search. A harness may rely on its
// mutator to keep them valid, or on their being text.
func (t *Target) TakesAnyBytes() bool { return !t.OwnMutatorOnly() && !t.command.Harness.OnlyASCII }

// mutatorWords are the dictionary and the program's constants, for LLVMFuzzerMutate.
func (t *Target) mutatorWords() [][]byte {
	if !t.CustomMutator && !t.CrossOver {
		return nil
	}
	words := slices.Clone(t.command.Harness.Dictionary)
	for _, word := range t.Program.Words {
		words = append(words, []byte(word))
	}
	for _, n := range t.Program.Integers {
		little := binary.LittleEndian.AppendUint64(nil, uint64(n))[:widthOf(n)]
		big := slices.Clone(little)
		slices.Reverse(big)
		words = append(words, little, big)
	}
	return words
}

// widthOf is the size of the smallest integer type, signed or not, that holds n.
func widthOf(n int64) int {
	switch {
	case n >= math.MinInt8 && n <= math.MaxUint8:
		return 1
	case n >= math.MinInt16 && n <= math.MaxUint16:
		return 2
	case n >= math.MinInt32 && n <= math.MaxUint32:
		return 4
	default:
		return 8
	}
}
