package report

import (
	"bytes"
	"fmt"
	"strings"

	"fizz/server/results/output"
)

// LcovSignature begins each record of the tracefile.
const LcovSignature = "TN:fizz\n"

// Lcov returns a tracefile. Its counts are 0 or 1, and its lines are those that have sites.
func (r *Report) Lcov() []byte {
	var b bytes.Buffer
	for _, s := range r.sources {
		// The format has no quoting, and genhtml stops at a file that it cannot find.
		if len(s.sites) > 0 && s.Lines() > 0 && !strings.ContainsAny(s.Path, "\r\n") {
			fmt.Fprintf(&b, "%sSF:%s\n", LcovSignature, s.Path)
			var sites []*site
			for _, t := range s.sites {
				if t.line >= 1 && t.line <= s.Lines() {
					sites = append(sites, t)
				}
			}
			writeFunctions(&b, sites)
			writeBranches(&b, sites)
			writeLines(&b, sites)
			b.WriteString("end_of_record\n")
		}
	}
	return b.Bytes()
}

func count(hit bool) int {
	if hit {
		return 1
	}
	return 0
}

// group lists the keys of sites in order, and says for each whether one of its sites was reached.
func group[K comparable](sites []*site, key func(*site) K) (first []*site, reached map[K]bool, hit int) {
	reached = map[K]bool{}
	for _, s := range sites {
		was, known := reached[key(s)]
		if !known {
			first = append(first, s)
		}
		reached[key(s)] = was || s.Reached()
		hit += count(!was && s.Reached())
	}
	return first, reached, hit
}

func writeFunctions(b *bytes.Buffer, sites []*site) {
	name := func(s *site) string { return strings.NewReplacer(",", ";", "\n", " ").Replace(s.Function) }
	first, reached, hit := group(sites, name)
	for _, s := range first {
		fmt.Fprintf(b, "FN:%d,%s\n", s.line, name(s))
	}
	for _, s := range first {
		fmt.Fprintf(b, "FNDA:%d,%s\n", count(reached[name(s)]), name(s))
	}
	fmt.Fprintf(b, "FNF:%d\nFNH:%d\n", len(first), hit)
}

func writeBranches(b *bytes.Buffer, sites []*site) {
	blocks := map[int]int{}
	for _, s := range sites {
		if !s.Branches {
			continue
		}
		for branch, o := range []output.LedgerOutcome{s.Outcomes[1], s.Outcomes[0]} {
			taken := "-"
			if s.Reached() {
				taken = fmt.Sprint(count(o.Covered))
			}
			fmt.Fprintf(b, "BRDA:%d,%d,%d,%s\n", s.line, blocks[s.line], branch, taken)
		}
		blocks[s.line]++
	}
	c := coverageOf(sites)
	fmt.Fprintf(b, "BRF:%d\nBRH:%d\n", c.Branches, c.BranchesCovered)
}

func writeLines(b *bytes.Buffer, sites []*site) {
	first, reached, hit := group(sites, func(s *site) int { return s.line })
	for _, s := range first {
		fmt.Fprintf(b, "DA:%d,%d\n", s.line, count(reached[s.line]))
	}
	fmt.Fprintf(b, "LF:%d\nLH:%d\n", len(first), hit)
}
