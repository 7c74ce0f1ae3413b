package program

import (
	"path/filepath"
	"slices"
)

// Function is the definition of a function that the pass saw with a line table. A template has
// one for each instance, and an inline function may have one for each module.
type Function struct {
	// Name is as the source has it, without class or namespace.
	Name string
	Path string
	// First and Last are its lines.
	First, Last int
	// Shape is a hash of its code, which stays the same when the whole function moves.
	Shape   uint32
	Reports []Report

	symbol  uint32
	callees []uint32
}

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
	Name    string   `json:"name"`
	File    uint32   `json:"file"`
	First   int      `json:"first"`
	Last    int      `json:"last"`
	Shape   uint32   `json:"shape"`
	Symbol  uint32   `json:"symbol"`
	Callees []uint32 `json:"callees"`
	Reports [][3]int `json:"reports"` // line, column and flags
}

// The flags of plugin/functions.h.
const (
	reportEnds = 1 << iota
	reportOnArgument
	reportForwards
	reportChosen
)

func (t *table) validDefinitions() bool {
	lacksFile := func(d definition) bool { return int(d.File) >= len(t.Paths) }
	return len(t.Checksums) <= len(t.Paths) && !slices.ContainsFunc(t.Definitions, lacksFile)
}

func (p *Program) addDefinitions(t *table) {
	for _, d := range t.Definitions {
		f := &Function{Name: d.Name, Path: t.Paths[d.File], First: d.First, Last: d.Last, Shape: d.Shape, symbol: d.Symbol, callees: d.Callees}
		for _, report := range d.Reports {
			flags := report[2]
			f.Reports = append(f.Reports, Report{
				Line: report[0], Column: report[1],
				Ends: flags&reportEnds != 0, OnArgument: flags&reportOnArgument != 0,
				Forwards: flags&reportForwards != 0, Chosen: flags&reportChosen != 0,
			})
		}
		p.Functions = append(p.Functions, f)
	}
	for i, checksum := range t.Checksums {
		p.texts.expect(t.Paths[i], checksum)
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
