package triage

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"
	"sync"
)

// Place is a position in the source. Line is 0 when it is unknown.
type Place struct {
	File         string
	Line, Column int
}

// Locator returns the place of a code address.
type Locator func(address uint64) Place

// span is the code from start up to end.
type span struct {
	start, end uint64
	place      Place
}

// newLocator reads the target's line table when first asked, since most campaigns never ask.
func newLocator(target string) Locator {
	table := sync.OnceValue(func() []span { return readSpans(target) })
	return func(address uint64) Place {
		spans := table()
		i, _ := slices.BinarySearchFunc(spans, address+1, func(s span, a uint64) int { return cmp.Compare(s.start, a) })
		if i == 0 || address >= spans[i-1].end {
			return Place{}
		}
		return spans[i-1].place
	}
}

// readSpans returns what it can read: a finding without a place is still a finding.
func readSpans(target string) []span {
	file, err := elf.Open(target)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		return nil
	}
	var spans []span
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if unit == nil || err != nil {
			break
		}
		// The runtime is gcc's work, and its lines would mean nothing to the user.
		if producer, _ := unit.Val(dwarf.AttrProducer).(string); strings.Contains(producer, "clang") {
			spans = appendSpans(spans, data, unit)
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	return spans
}

func appendSpans(spans []span, data *dwarf.Data, unit *dwarf.Entry) []span {
	lines, err := data.LineReader(unit)
	if lines == nil || err != nil {
		return spans
	}
	folder, _ := unit.Val(dwarf.AttrCompDir).(string)
	folder += "/"
	var row, next dwarf.LineEntry
	for ; lines.Next(&next) == nil; row = next {
		if row.File != nil && !row.EndSequence && row.Address < next.Address {
			place := Place{strings.TrimPrefix(row.File.Name, folder), row.Line, row.Column}
			spans = append(spans, span{row.Address, next.Address, place})
		}
	}
	return spans
}
