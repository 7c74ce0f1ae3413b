package program

import (
	"slices"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// table is what plugin/table.cpp writes for one module. Its parts name files, functions and blocks
// by their numbers in the module.
type table struct {
	Verifier  bool       `json:"verifier"`
	Variables int        `json:"variables"`
	Needs     needsTable `json:"needs"`
	Sources   []string   `json:"sources"`

	Files     []string `json:"files"`
	Paths     []string `json:"paths"`
	Checksums []string `json:"checksums"`

	FunctionNames  []string     `json:"function_names"`
	FunctionSites  []uint32     `json:"function_sites"`
	FunctionCopies []uint32     `json:"function_copies"`
	Definitions    []definition `json:"definitions"`

	Kinds     []uint32 `json:"site_kinds"` // role, flags, operands and predicate, a byte each
	File      []uint32 `json:"site_files"`
	Lines     []int    `json:"site_lines"`
	Columns   []int    `json:"site_columns"`
	Blocks    []uint32 `json:"site_blocks"`
	Targets   []uint32 `json:"site_targets"`   // two blocks, false first
	Operands  []uint32 `json:"site_operands"`  // see unpackOperands
	Decisions []uint32 `json:"site_decisions"` // from 1, or 0 for none

	// BlockRanges has each block's file, and the line and column of its first and of its last code.
	BlockRanges []uint32   `json:"block_ranges"`
	Graph       graphTable `json:"graph"`
	// Course has the lines, calls and sites of each block; see unpackItem.
	Course []uint64 `json:"course"`

	Loops       []InputLoop `json:"loops"`
	Assumptions []uint32    `json:"assumptions"` // twice the site, plus 1 if it must be true

	Integers    []int64  `json:"integers"`
	Doubles     []int64  `json:"doubles"`
	Words       [][]byte `json:"words"`
	PackedWords [][]byte `json:"packed_words"`
	Formats     [][]byte `json:"formats"`
	Options     [][]byte `json:"options"`
}

// rangeFields is how many numbers a block has in BlockRanges.
const rangeFields = 5

// graphTable is what plugin/graph.cpp writes. Most of its arrays are flat lists of rows.
type graphTable struct {
	// Symbols are hashes of the names of functions, and Types spell their signatures. Each is the
	// same in every module. The arrays below hold indices into these two.
	Symbols []int64  `json:"symbols"`
	Types   []string `json:"types"`

	FunctionBlocks []uint32 `json:"function_blocks"` // how many each function has
	FunctionTypes  []uint32 `json:"function_types"`
	// Definitions has rows of a symbol, a function and a binding. A function's aliases follow it.
	Definitions []uint32 `json:"definitions"`

	Edges         []uint32 `json:"edges"`           // a block and its successor
	Unwatched     []uint32 `json:"unwatched_edges"` // the same, where no site tells whether a run went that way
	Exits         []uint32 `json:"exits"`           // a block that returns
	Calls         []uint32 `json:"calls"`           // a block and a symbol that it calls
	IndirectCalls []uint32 `json:"indirect_calls"`  // a block and the type of a pointer that it calls
	References    []uint32 `json:"references"`      // a block and a symbol whose address it takes
	Stored        []uint32 `json:"stored"`          // a symbol whose address is in an initialiser
	Starts        []uint32 `json:"starts"`          // a symbol that runs without a call, such as main
}

// valid reports whether the table's parts fit together, so that no index is out of range.
func (t *table) valid(freeSlots int) bool {
	return t.Variables >= 0 && len(t.Paths) == len(t.Files) && len(t.Checksums) <= len(t.Files) &&
		t.validFunctions(freeSlots) && t.validSites() && t.validBlocks() && t.validCourse() &&
		hasRows(t.Assumptions, 2*len(t.Kinds)) && !slices.ContainsFunc(t.Loops, InputLoop.isDamaged)
}

func (t *table) blockCount() int { return len(t.BlockRanges) / rangeFields }

func (t *table) validFunctions(freeSlots int) bool {
	functions := len(t.FunctionNames)
	if !isColumn(t.FunctionSites, functions, abi.MaxSlots) || !isColumn(t.FunctionCopies, functions, abi.MaxSlots) ||
		slices.Contains(t.FunctionCopies, 0) {
		return false
	}
	for i, sites := range t.FunctionSites {
		freeSlots -= 2 * int(sites) * int(t.FunctionCopies[i])
		if freeSlots < 0 {
			return false
		}
	}
	isStray := func(d definition) bool { return int(d.File) >= len(t.Paths) || int(d.Function) >= functions }
	return !slices.ContainsFunc(t.Definitions, isStray)
}

func (t *table) validSites() bool {
	sites, blocks := sum(t.FunctionSites), t.blockCount()
	return len(t.Kinds) == sites && !slices.ContainsFunc(t.Kinds, unknownKind) &&
		len(t.Lines) == sites && len(t.Columns) == sites && len(t.Operands) == sites &&
		isColumn(t.File, sites, len(t.Files)) && isColumn(t.Decisions, sites, sites+1) &&
		isColumn(t.Blocks, sites, blocks) && isColumn(t.Targets, 2*sites, blocks)
}

func (t *table) validBlocks() bool {
	const anyNumber = 1 << 32
	g := &t.Graph
	functions, blocks, symbols, types := len(t.FunctionNames), t.blockCount(), len(g.Symbols), len(g.Types)
	// A block without a place has file 0, even in a module without files.
	return hasRows(t.BlockRanges, max(len(t.Files), 1), anyNumber, anyNumber, anyNumber, anyNumber) &&
		len(g.FunctionBlocks) == functions && sum(g.FunctionBlocks) == blocks && !slices.Contains(g.FunctionBlocks, 0) &&
		isColumn(g.FunctionTypes, functions, types) && hasRows(g.Definitions, symbols, functions, int(bindings)) &&
		hasRows(g.Edges, blocks, blocks) && hasRows(g.Unwatched, blocks, blocks) && hasRows(g.Exits, blocks) &&
		hasRows(g.Calls, blocks, symbols) && hasRows(g.IndirectCalls, blocks, types) &&
		hasRows(g.References, blocks, symbols) && hasRows(g.Stored, symbols) && hasRows(g.Starts, symbols)
}

func unknownKind(kind uint32) bool {
	return abi.Role(kind) > abi.Hazard || trace.Operands(kind>>16) >= trace.OperandsCount ||
		trace.Predicate(kind>>24) >= trace.PredicateCount
}

// hasRows reports whether numbers are whole rows, each with a number below each of the bounds.
func hasRows(numbers []uint32, bounds ...int) bool {
	for i, number := range numbers {
		if int(number) >= bounds[i%len(bounds)] {
			return false
		}
	}
	return len(numbers)%len(bounds) == 0
}

func isColumn(numbers []uint32, length, bound int) bool {
	return len(numbers) == length && hasRows(numbers, bound)
}

func sum(numbers []uint32) (total int) {
	for _, number := range numbers {
		total += int(number)
	}
	return total
}
