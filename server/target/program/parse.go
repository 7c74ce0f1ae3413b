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

// table is what plugin/table.cpp writes for one module.
type table struct {
	Verifier  bool       `json:"verifier"`
	Variables int        `json:"variables"`
	Needs     needsTable `json:"needs"`
	Files     []string   `json:"files"`
	Sources   []string   `json:"sources"`
	Paths     []string   `json:"paths"`

	Checksums   []string     `json:"checksums"`
	Definitions []definition `json:"definitions"`

	FunctionNames  []string `json:"function_names"`
	FunctionSites  []uint32 `json:"function_sites"`
	FunctionCopies []uint32 `json:"function_copies"`

	Kinds   []uint32 `json:"site_kinds"` // role, flags, operands and predicate, a byte each
	File    []uint32 `json:"site_files"`
	Lines   []int    `json:"site_lines"`
	Columns []int    `json:"site_columns"`
	Targets []uint32 `json:"site_targets"`

	Integers []int64  `json:"integers"`
	Doubles  []int64  `json:"doubles"`
	Words    [][]byte `json:"words"`
	Formats  [][]byte `json:"formats"`

	Nodes   uint32   `json:"nodes"`
	Edges   []uint32 `json:"edges"`
	Returns []uint32 `json:"returns"`
}

var errDamaged = errors.New("its table of sites is damaged; build it again")

// Parse reads the module tables that a target wrote, in the order in which it numbers them.
func Parse(tables []byte, hello abi.Hello) (*Program, error) {
	p := &Program{Bits: hello.Bits}
	var needs []needsTable
	for decoder := json.NewDecoder(bytes.NewReader(tables)); decoder.More(); {
		var t table
		if err := decoder.Decode(&t); err != nil {
			return nil, fmt.Errorf("%w (%w)", errDamaged, err)
		}
		if !t.valid(hello.Slots-p.Slots()) || !t.validDefinitions() {
			return nil, errDamaged
		}
		p.add(&t)
		p.addDefinitions(&t)
		needs = append(needs, t.Needs)
	}
	if len(p.Sites) != hello.Sites || p.Slots() != hello.Slots {
		return nil, errDamaged
	}
	for _, list := range []*[]string{&p.Sources, &p.Words, &p.Formats} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	p.Needs = linkNeeds(needs)
	return p, nil
}

func allBelow(numbers []uint32, bound uint32) bool {
	return len(numbers) == 0 || slices.Max(numbers) < bound
}

func unknownKind(kind uint32) bool {
	return abi.Role(kind) > abi.Loop || trace.Operands(kind>>16) >= trace.OperandsCount ||
		trace.Predicate(kind>>24) >= trace.PredicateCount
}

func (t *table) valid(freeSlots int) bool {
	const maxNodes = 1 << 24
	if len(t.FunctionCopies) != len(t.FunctionSites) || slices.Contains(t.FunctionCopies, 0) ||
		!allBelow(t.FunctionSites, abi.MaxSlots) || !allBelow(t.FunctionCopies, abi.MaxSlots) {
		return false
	}
	if t.Variables < 0 || slices.ContainsFunc(t.Kinds, unknownKind) ||
		len(t.FunctionNames) != len(t.FunctionSites) || len(t.Paths) != len(t.Files) {
		return false
	}
	sites := 0
	for i, n := range t.FunctionSites {
		sites += int(n)
		if freeSlots -= 2 * int(n) * int(t.FunctionCopies[i]); freeSlots < 0 {
			return false
		}
	}
	return len(t.Kinds) == sites && len(t.File) == sites && len(t.Lines) == sites &&
		len(t.Columns) == sites && len(t.Targets) == 2*sites && allBelow(t.File, uint32(len(t.Files))) &&
		t.Nodes < maxNodes && allBelow(t.Targets, t.Nodes) && allBelow(t.Edges, t.Nodes) &&
		allBelow(t.Returns, t.Nodes) && len(t.Edges)%2 == 0 && len(t.Returns)%2 == 0
}

func (p *Program) add(t *table) {
	firstNode := p.graph.add(t)
	next := 0
	for f, count := range t.FunctionSites {
		firstSite, firstSlot := uint32(len(p.Sites)), uint32(p.Slots())
		for k := range count {
			kind := t.Kinds[next]
			p.Sites = append(p.Sites, Site{
				Role:      abi.Role(kind),
				Branches:  kind>>8&abi.SiteBranches != 0,
				Pointers:  kind>>8&abi.SitePointers != 0,
				Operands:  trace.Operands(kind >> 16),
				File:      t.Files[t.File[next]],
				Path:      t.Paths[t.File[next]],
				Function:  t.FunctionNames[f],
				Predicate: trace.Predicate(kind >> 24),
				Strings:   kind>>8&abi.SiteStrings != 0,
				Case:      kind>>8&abi.SiteCase != 0,
				Line:      t.Lines[next],
				Column:    t.Columns[next],
				firstSlot: firstSlot + 2*k,
				stride:    2 * count,
				copies:    t.FunctionCopies[f],
				targets:   [2]int{firstNode + int(t.Targets[2*next]), firstNode + int(t.Targets[2*next+1])},
			})
			next++
		}
		for k := range count * t.FunctionCopies[f] {
			p.pairSites = append(p.pairSites, firstSite+k%count)
		}
	}
	p.Verifier = p.Verifier || t.Verifier
	p.Sources = append(p.Sources, t.Sources...)
	p.StateVariables += t.Variables
	p.Integers = append(p.Integers, t.Integers...)
	p.Words, p.Formats = appendStrings(p.Words, t.Words), appendStrings(p.Formats, t.Formats)
	for _, bits := range t.Doubles {
		p.Floats = append(p.Floats, math.Float64frombits(uint64(bits)))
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
