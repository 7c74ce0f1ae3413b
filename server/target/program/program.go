// Package program is the description of a target, linked from the tables that the pass wrote for its
// modules: its functions, blocks, decisions and sites, the graph that joins them, and what it needs.
package program

import (
	"fmt"
	"iter"
	"slices"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// Site is one instrumented instruction.
type Site struct {
	Role     abi.Role
	Operands trace.Operands
	OperandFacts
	// Branches says that its outcomes are those of a conditional branch.
	Branches bool
	// Pointers says that it compares addresses, whose distance means little.
	Pointers bool
	// Strings says that its buffers end at a NUL.
	Strings bool

	// File is the source as the compiler was given it, and Path the same made absolute.
	File, Path   string
	Function     string
	Line, Column int
	Predicate    trace.Predicate
	// Case says that it tests one label of a switch.
	Case bool
	// Block is the number of the block that it is in.
	Block int

	// The site has two slots, false first, in each of its copies.
	firstSlot, stride, copies uint32
	targets                   [2]int
}

// OperandFacts is what the pass could tell of a site's operands. The zero value claims nothing.
type OperandFacts struct {
	// A buffer is constant if its contents are.
	LeftConstant, RightConstant bool
	// Sign and Width, in bits, are those of integers. Runs report the operands of an equality as
	// signed, whatever its Sign.
	Sign  Sign
	Width uint8
	// Lookup says that they are an index into a constant table, and the length of that table.
	Lookup bool
}

// Sign says whether integers are signed.
type Sign uint8

// The signs, as plugin/operands.cpp numbers them.
const (
	UnknownSign Sign = iota
	Signed
	Unsigned
)

// Decision is a Boolean expression such as `a && b || c`, or a condition that stands alone.
type Decision struct {
	// Conditions are the numbers of the sites of a, b and c, in the order of their evaluation.
	Conditions []int
}

// Targets are the blocks that the outcomes lead to, false first. Without a branch, both are the site's own.
func (s *Site) Targets() [2]int { return s.targets }

// Location is the site's place in the source.
func (s *Site) Location() string { return fmt.Sprintf("%s:%d:%d", s.File, s.Line, s.Column) }

// Slot is the slot that counts an outcome of the site in a calling context.
func (s *Site) Slot(context uint32, outcome bool) uint32 {
	slot := s.firstSlot + context%s.copies*s.stride
	if outcome {
		slot++
	}
	return slot
}

// Program combines the tables of a target's modules.
type Program struct {
	Bits  int
	Sites []Site
	// Functions leaves out those of the C++ library, and those without a line table.
	Functions []*Function
	// Blocks are those of all functions. A function's are consecutive, and begin with its entry.
	Blocks    []Block
	Decisions []Decision
	// Sources are the absolute paths of the files that the compiler was given.
	Sources []string
	// Verifier says that the program reads input through __VERIFIER_nondet_*.
	Verifier bool
	Needs    Needs
	// StateVariables counts the variables that Batch.States looks at.
	StateVariables int
	// Loops and Assumptions are where a trace.Rehearsal can depart from the program. An assumption is a
	// site that ends the program, unless it has the outcome given here.
	Loops       []InputLoop
	Assumptions map[uint32]bool
	// Integers and Floats are the constants that the program compares with.
	Integers []int64
	Floats   []float64
	// Words are its short strings, but for messages. Those of one table or function are neighbours.
	// PackedWords are its long runs of letters, which may be keywords without a gap, and Formats are
	// the formats of scanf and its relatives. All are empty in a Verifier program.
	Words, PackedWords, Formats []string
	// Options are those that it declares to getopt and its relatives, such as -v. One that takes a
	// value ends in "=".
	Options []string

	pairSites []uint32
	links     links
	texts     texts
}

// CallsError reports whether the program has a call of reach_error.
func (p *Program) CallsError() bool {
	return slices.ContainsFunc(p.Sites, func(s Site) bool { return s.Role == abi.Error })
}

// Slots is the number of slots.
func (p *Program) Slots() int { return 2 * len(p.pairSites) }

// SiteOf returns the number of the site that a slot belongs to.
func (p *Program) SiteOf(slot uint32) uint32 { return p.pairSites[slot/2] }

// OutcomeOf numbers a slot's outcome without its context: twice the site, plus 1 for true.
func (p *Program) OutcomeOf(slot uint32) uint32 { return 2*p.pairSites[slot/2] + slot&1 }

// SlotsOf yields an outcome's slot in each group of calling contexts.
func (p *Program) SlotsOf(outcome uint32) iter.Seq[uint32] {
	site := &p.Sites[outcome/2]
	return func(yield func(uint32) bool) {
		for context := range site.copies {
			if !yield(site.Slot(context, outcome&1 == 1)) {
				return
			}
		}
	}
}
