package ledger

import (
	"cmp"
	"math"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/abi"
	"fizz/server/target/program"
)

var roles = [...]string{
	abi.Condition: output.RoleCondition, abi.Fault: output.RoleFault, abi.Branch: output.RoleBranch,
	abi.Error: output.RoleError, abi.Loop: output.RoleLoop, abi.Hazard: output.RoleHazard,
}

var signs = map[program.Sign]string{program.Signed: output.SignSigned, program.Unsigned: output.SignUnsigned}

// Test is a test of the suite with the outcomes that it covers.
type Test struct {
	output.LedgerTest
	Goals []uint32
}

func pathOf(s *program.Site) string { return cmp.Or(s.Path, s.File) }

// sites lists the program's sites without their outcomes.
func (l *Ledger) sites(sources []output.LedgerSource) []output.LedgerSite {
	numbers := map[string]int{}
	for i, source := range sources {
		numbers[source.Path] = i
	}
	sites := make([]output.LedgerSite, len(l.program.Sites))
	for i := range sites {
		s := &l.program.Sites[i]
		sites[i] = output.LedgerSite{
			Role: roles[s.Role], Source: numbers[pathOf(s)], Function: s.Function, Line: s.Line, Column: s.Column,
			Operands: s.Operands, Predicate: s.Predicate, Branches: s.Branches, Case: s.Case, Pointers: s.Pointers,
			Strings: s.Strings, LeftConstant: s.LeftConstant, RightConstant: s.RightConstant, Sign: signs[s.Sign], Width: s.Width,
		}
	}
	return sites
}

// describe adds the sites, tests and inputs to a file that has its sources. Covered has the outcomes
// that a fresh process confirmed, and tests come best first.
func (l *Ledger) describe(file *output.Ledger, covered []bool, tests []Test) {
	l.mu.Lock()
	entries := slices.Clone(l.entries) // what they point to never changes
	l.mu.Unlock()

	file.Sites, file.Tests, file.Inputs = l.sites(file.Sources), nil, nil
	numbers := map[*output.LedgerInput]int{}
	for outcome := range entries {
		e, o := &entries[outcome], &file.Sites[outcome/2].Outcomes[outcome&1]
		e.seconds += l.saved.offset
		if old, ok := l.saved.earlier[outcome]; ok {
			e.merge(&old, covered[outcome])
		}
		o.Covered, o.Attempts, o.Executions = covered[outcome], e.attempts, e.executions
		if !o.Covered {
			o.Left, o.Right, o.Advances = e.left, e.right, e.advances
		}
		if e.input == nil {
			continue
		}
		if numbers[e.input] == 0 {
			file.Inputs = append(file.Inputs, *e.input)
			numbers[e.input] = len(file.Inputs)
		}
		o.Input, o.Analysis, o.Seconds = numbers[e.input], e.analysis, float32(math.Round(e.seconds*1000)/1000)
	}
	addTests(file, tests)
	addGuards(file)
}

// addTests gives each outcome of a file's sites the first of the tests that covers it.
func addTests(file *output.Ledger, tests []Test) {
	for _, t := range tests {
		file.Tests = append(file.Tests, t.LedgerTest)
		for _, goal := range t.Goals {
			o := &file.Sites[goal/2].Outcomes[goal&1]
			o.Test = cmp.Or(o.Test, len(file.Tests))
		}
	}
}
