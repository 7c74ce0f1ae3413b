package program

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

var errDamaged = errors.New("its table of sites is damaged; build it again")

// module is a table whose functions and blocks have been added to the program.
type module struct {
	*graphTable
	functions  []*Function
	firstBlock int32
	firstSite  int
	// names, paths and course are the table's FunctionNames, Paths and Course.
	names, paths []string
	course       []uint64
	// resolved has the functions that each of its symbols may mean.
	resolved [][]*Function
}

// block turns the module's number of a block into the program's.
func (m *module) block(number uint32) int32 { return m.firstBlock + int32(number) }

// Parse reads the module tables that a target wrote, in the order in which it numbers them, and
// links them.
func Parse(tables []byte, hello abi.Hello) (*Program, error) {
	p := &Program{Bits: hello.Bits, Assumptions: map[uint32]bool{}}
	var needs []needsTable
	var modules []*module
	if hello.ExtraPairs > 0 {
		modules = append(modules, p.addModule(extraCounters(hello.ExtraPairs)))
	}
	decoder := json.NewDecoder(bytes.NewReader(tables))
	for decoder.More() {
		var t table
		if err := decoder.Decode(&t); err != nil {
			return nil, fmt.Errorf("%w (%w)", errDamaged, err)
		}
		if !t.valid(hello.Slots - p.Slots()) {
			return nil, errDamaged
		}
		modules = append(modules, p.addModule(&t))
		needs = append(needs, t.Needs)
	}
	if len(p.Sites) != hello.Sites || p.Slots() != hello.Slots {
		return nil, errDamaged
	}
	for _, list := range []*[]string{&p.Sources, &p.PackedWords, &p.Formats, &p.Options} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	p.Words = withoutRepeats(p.Words)
	p.Needs = linkNeeds(needs)
	if !p.link(modules) {
		return nil, errDamaged
	}
	return p, nil
}

func (p *Program) addModule(t *table) *module {
	graph := t.Graph // a copy, so that the rest of the table is not kept
	m := &module{
		graphTable: &graph, firstBlock: int32(len(p.Blocks)), firstSite: len(p.Sites),
		names: t.FunctionNames, paths: t.Paths, course: t.Course,
	}
	m.functions = p.addFunctions(t)
	p.addSites(t, m)
	p.addDecisions(t, m.firstSite)

	p.Verifier = p.Verifier || t.Verifier
	p.Sources = append(p.Sources, t.Sources...)
	p.StateVariables += t.Variables
	p.Loops = append(p.Loops, t.Loops...)
	for _, outcome := range t.Assumptions {
		p.Assumptions[uint32(m.firstSite)+outcome/2] = outcome&1 == 1
	}
	p.Integers = append(p.Integers, t.Integers...)
	for _, bits := range t.Doubles {
		p.Floats = append(p.Floats, math.Float64frombits(uint64(bits)))
	}
	p.Words = appendStrings(p.Words, t.Words)
	p.PackedWords = appendStrings(p.PackedWords, t.PackedWords)
	p.Formats = appendStrings(p.Formats, t.Formats)
	p.Options = appendStrings(p.Options, t.Options)
	for i, checksum := range t.Checksums {
		p.texts.expect(t.Paths[i], checksum)
	}
	return m
}

func (p *Program) addSites(t *table, m *module) {
	p.Sites = slices.Grow(p.Sites, len(t.Kinds))
	next := 0
	for f, count := range t.FunctionSites {
		firstSite, firstSlot := uint32(len(p.Sites)), uint32(p.Slots())
		for k := range count {
			site := t.site(next, m)
			site.Function = t.FunctionNames[f]
			site.firstSlot, site.stride, site.copies = firstSlot+2*k, 2*count, t.FunctionCopies[f]
			p.Sites = append(p.Sites, site)
			next++
		}
		for k := range count * t.FunctionCopies[f] {
			p.pairSites = append(p.pairSites, firstSite+k%count)
		}
	}
}

func (t *table) site(i int, m *module) Site {
	kind := t.Kinds[i]
	flags := kind >> 8
	return Site{
		Role:         abi.Role(kind),
		Operands:     trace.Operands(kind >> 16),
		Predicate:    trace.Predicate(kind >> 24),
		OperandFacts: unpackOperands(t.Operands[i]),
		Branches:     flags&abi.SiteBranches != 0,
		Pointers:     flags&abi.SitePointers != 0,
		Strings:      flags&abi.SiteStrings != 0,
		Case:         flags&abi.SiteCase != 0,
		File:         t.Files[t.File[i]],
		Path:         t.Paths[t.File[i]],
		Line:         t.Lines[i],
		Column:       t.Columns[i],
		Block:        int(m.block(t.Blocks[i])),
		targets:      [2]int{int(m.block(t.Targets[2*i])), int(m.block(t.Targets[2*i+1]))},
	}
}

// unpackOperands undoes packOperands of plugin/operands.cpp.
func unpackOperands(packed uint32) OperandFacts {
	return OperandFacts{
		LeftConstant:  packed&1 != 0,
		RightConstant: packed&2 != 0,
		Sign:          Sign(packed >> 2 & 3),
		Width:         uint8(packed >> 4),
		Lookup:        packed&(1<<12) != 0,
	}
}

func (p *Program) addDecisions(t *table, firstSite int) {
	before := len(p.Decisions)
	for i, number := range t.Decisions {
		if number == 0 {
			continue
		}
		for len(p.Decisions) < before+int(number) {
			p.Decisions = append(p.Decisions, Decision{})
		}
		decision := &p.Decisions[before+int(number)-1]
		decision.Conditions = append(decision.Conditions, firstSite+i)
	}
}

func appendStrings(list []string, more [][]byte) []string {
	for _, text := range more {
		if len(text) > 0 {
			list = append(list, string(text))
		}
	}
	return list
}

// withoutRepeats keeps the first of each text, in their order.
func withoutRepeats(texts []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(texts, func(text string) bool {
		repeated := seen[text]
		seen[text] = true
		return repeated
	})
}
