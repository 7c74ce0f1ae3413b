package program

import (
	"path/filepath"
	"slices"
	"strings"
)

// Function is the definition of a function. A template has one for each instance, and an inline
// function may have one for each module. One that is not in Program.Functions has no place.
type Function struct {
	// Name is as the source has it, without class or namespace.
	Name string
	Path string
	// First and Last are its lines.
	First, Last int
	// Shape is a hash of its code, which stays the same when the whole function moves.
	Shape   uint32
	Reports []Report
	// BlockCount is how many basic blocks it has.
	BlockCount int

	symbol    int64
	signature string
	hasSites  bool
	// entry and exits are blocks.
	entry int32
	exits []int32
	// callees are the functions that it calls by name, once for each call.
	callees []*Function
	// inInitialiser says that a variable holds its address from the start.
	inInitialiser bool
}

// ReturnsPointer reports whether its result is a pointer.
func (f *Function) ReturnsPointer() bool { return strings.HasPrefix(f.signature, "p") }

// Block is a basic block.
type Block struct {
	Function *Function
	// Path is empty if the block has no place in the source.
	Path string
	// First and Last are the places that clang gave to its first and its last code in that file.
	First, Last Position
}

// Position is a place in a file. Lines and columns count from 1.
type Position struct{ Line, Column uint32 }

// Report is a call at which a function may end the program without having found a fault itself.
// Unless it is OnArgument or Chosen, the function always comes to it.
type Report struct {
	Line, Column int
	// Ends says that the call is known not to return.
	Ends bool
	// OnArgument says that it is made if a condition fails that the caller has computed.
	OnArgument bool
	// Forwards says that the function does nothing but hand its arguments on.
	Forwards bool
	// Chosen says that it is one of several ways in which the function ends the program.
	Chosen bool
}

// definition is what plugin/functions.cpp writes for one function.
type definition struct {
	Function uint32   `json:"function"`
	Name     string   `json:"name"`
	File     uint32   `json:"file"`
	First    int      `json:"first"`
	Last     int      `json:"last"`
	Shape    uint32   `json:"shape"`
	Reports  [][3]int `json:"reports"` // line, column and flags
}

// The flags of plugin/functions.h.
const (
	reportEnds = 1 << iota
	reportOnArgument
	reportForwards
	reportChosen
)

// addFunctions adds a module's functions and their blocks, and returns all of those functions.
func (p *Program) addFunctions(t *table) []*Function {
	g, firstBlock := &t.Graph, len(p.Blocks)
	p.Blocks = slices.Grow(p.Blocks, t.blockCount())
	functions := make([]*Function, len(t.FunctionNames))
	for i, name := range t.FunctionNames {
		functions[i] = &Function{
			Name: name, signature: g.Types[g.FunctionTypes[i]], hasSites: t.FunctionSites[i] > 0, entry: int32(len(p.Blocks)),
			BlockCount: int(g.FunctionBlocks[i]),
		}
		for range g.FunctionBlocks[i] {
			p.Blocks = append(p.Blocks, t.block(len(p.Blocks)-firstBlock, functions[i]))
		}
	}
	for _, exit := range g.Exits {
		block := firstBlock + int(exit)
		f := p.Blocks[block].Function
		f.exits = append(f.exits, int32(block))
	}
	for _, d := range t.Definitions {
		f := functions[d.Function]
		f.define(d, t.Paths[d.File])
		p.Functions = append(p.Functions, f)
	}
	return functions
}

func (t *table) block(number int, f *Function) Block {
	row := t.BlockRanges[number*rangeFields:]
	b := Block{Function: f, First: Position{row[1], row[2]}, Last: Position{row[3], row[4]}}
	if b.First.Line > 0 && len(t.Paths) > 0 {
		b.Path = t.Paths[row[0]]
	}
	return b
}

func (f *Function) define(d definition, path string) {
	f.Name, f.Path, f.Shape = d.Name, path, d.Shape
	f.First, f.Last = d.First, d.Last
	for _, report := range d.Reports {
		flags := report[2]
		f.Reports = append(f.Reports, Report{
			Line: report[0], Column: report[1],
			Ends: flags&reportEnds != 0, OnArgument: flags&reportOnArgument != 0,
			Forwards: flags&reportForwards != 0, Chosen: flags&reportChosen != 0,
		})
	}
}

// FunctionsAt returns the functions that have a line, in any file with the base name of path.
func (p *Program) FunctionsAt(path string, line int) (found []*Function) {
	base := filepath.Base(path)
	for _, f := range p.Functions {
		if f.First <= line && line <= f.Last && filepath.Base(f.Path) == base {
			found = append(found, f)
		}
	}
	return found
}
