package program

import "fizz/server/target/abi"

// extraCounters is the table of the counters that a harness keeps itself; see rt/counters_extra.c.
// They are the slots of one site, which is no branch and has no place in the source.
func extraCounters(pairs int) *table {
	return &table{
		Files: []string{""}, Paths: []string{""},
		FunctionNames: []string{"the harness's extra counters"}, FunctionSites: []uint32{1}, FunctionCopies: []uint32{uint32(pairs)},
		Kinds: []uint32{uint32(abi.Loop)}, File: []uint32{0}, Lines: []int{0}, Columns: []int{0},
		Blocks: []uint32{0}, Targets: []uint32{0, 0}, Operands: []uint32{0}, Decisions: []uint32{0},
		BlockRanges: make([]uint32, rangeFields),
		Graph:       graphTable{Types: []string{""}, FunctionBlocks: []uint32{1}, FunctionTypes: []uint32{0}},
	}
}
