package report

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"

	"fizz/server/results/reach"
)

// LcovSignature begins each record of the tracefile.
const LcovSignature = "TN:fizz\n"

// Lcov returns a tracefile. Its counts are 0 or 1. lcov 2 warns of a function without its last line,
// and lcov 1 takes that line for the function's name.
func (r *Report) Lcov(withLastLines bool) []byte {
	var b bytes.Buffer
	written := map[string]bool{}
	for _, s := range r.origins {
		// The format has no quoting, and genhtml stops at a file that it cannot find or that has no lines.
		if s.Lines() == 0 || strings.ContainsAny(s.Path, "\r\n") || written[s.Path] {
			continue
		}
		written[s.Path] = true
		branches := slices.DeleteFunc(slices.Clone(s.sites), func(t *site) bool {
			return !t.Branches || t.testLine < 1 || t.testLine > s.Lines()
		})
		hits := s.lineHits(branches)
		if len(hits) == 0 {
			continue
		}
		fmt.Fprintf(&b, "%sSF:%s\n", LcovSignature, s.Path)
		s.writeFunctions(&b, hits, withLastLines)
		writeBranches(&b, branches)
		writeLines(&b, hits)
		b.WriteString("end_of_record\n")
	}
	return b.Bytes()
}

// lineHits says of each line whether it counts as run. To lcov, a line with branches has run only if one
// of them has.
func (s *source) lineHits(branches []*site) map[int]bool {
	hits := map[int]bool{}
	for number, l := range s.lines {
		if number <= s.Lines() {
			hits[number] = l.state == reach.Ran
		}
	}
	for _, t := range branches {
		hits[t.testLine] = false
	}
	for _, t := range branches {
		hits[t.testLine] = hits[t.testLine] || t.Reached()
	}
	return hits
}

// consistentFunctions returns the functions in order. lcov may take one to go on until the next begins,
// and takes those that begin on one line to be one. So it is not told of a function whose count would then
// contradict the lines, such as a lambda that never ran in a function that did.
func (s *source) consistentFunctions(hits map[int]bool) (kept []*function) {
	onLine := map[int][]*function{}
	for _, f := range s.functions {
		onLine[f.first] = append(onLine[f.first], f)
	}
	hasHit := false
	for _, line := range slices.Backward(slices.Sorted(maps.Keys(hits))) {
		hasHit = hasHit || hits[line]
		ran := slices.ContainsFunc(onLine[line], func(f *function) bool { return f.state == reach.Ran })
		if len(onLine[line]) > 0 && ran == hasHit {
			kept, hasHit = append(kept, onLine[line]...), false
		}
	}
	slices.Reverse(kept)
	return kept
}

// lastLines has, by the line on which functions begin, the last line with code of any of them.
func (s *source) lastLines() map[int]int {
	last := map[int]int{}
	for _, f := range s.functions {
		last[f.first] = max(last[f.first], f.first)
		for _, l := range f.lines {
			if l.source == s && l.number <= s.Lines() {
				last[f.first] = max(last[f.first], l.number)
			}
		}
	}
	return last
}

func (s *source) writeFunctions(b *bytes.Buffer, hits map[int]bool, withLastLines bool) {
	last := s.lastLines()
	var total share
	var counts strings.Builder
	taken := map[string]int{}
	for _, f := range s.consistentFunctions(hits) {
		name := strings.NewReplacer(",", ";", "\n", " ").Replace(f.name)
		taken[name]++
		if taken[name] > 1 {
			name += fmt.Sprintf(" (%d)", taken[name])
		}
		if withLastLines {
			fmt.Fprintf(b, "FN:%d,%d,%s\n", f.first, last[f.first], name)
		} else {
			fmt.Fprintf(b, "FN:%d,%s\n", f.first, name)
		}
		fmt.Fprintf(&counts, "FNDA:%d,%s\n", count(f.state == reach.Ran), name)
		total.add(f.state == reach.Ran)
	}
	fmt.Fprintf(b, "%sFNF:%d\nFNH:%d\n", &counts, total.Total, total.Covered)
}

func writeBranches(b *bytes.Buffer, branches []*site) {
	blocks := map[int]int{}
	for _, s := range branches {
		for branch, side := range []int{1, 0} {
			taken := "-"
			if s.Reached() {
				taken = fmt.Sprint(count(s.Outcomes[side].Covered))
			}
			fmt.Fprintf(b, "BRDA:%d,%d,%d,%s\n", s.testLine, blocks[s.testLine], branch, taken)
		}
		blocks[s.testLine]++
	}
	total := branchesOf(branches)
	fmt.Fprintf(b, "BRF:%d\nBRH:%d\n", total.Total, total.Covered)
}

func writeLines(b *bytes.Buffer, hits map[int]bool) {
	var total share
	for _, line := range slices.Sorted(maps.Keys(hits)) {
		fmt.Fprintf(b, "DA:%d,%d\n", line, count(hits[line]))
		total.add(hits[line])
	}
	fmt.Fprintf(b, "LF:%d\nLH:%d\n", total.Total, total.Covered)
}
