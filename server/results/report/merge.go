package report

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"

	"fizz/server/results"
	"fizz/server/results/ledger"
	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// merged is the ledgers of all folders as one. A file or a site that several have is there once. Each
// target keeps its own functions and steps, as it may have been compiled in its own way.
type merged struct {
	output.Ledger
	// testFolders has the folder of each test, and functionFolders that of each function.
	testFolders, functionFolders []*results.Folder
	// paths has every path under which a folder knows each source.
	paths [][]string
	// sketched says that a ledger had no steps, so that only its lines with a site are known.
	sketched bool
	warnings []string

	siteNumbers map[siteKey]int
	// ownSites has the sites as each target's own runs left them, and ownSiteOf each step's among those, from 1.
	ownSites  []output.LedgerSite
	ownSiteOf []int
}

// apart returns the same functions and steps, but with sites that no two targets share.
func (m *merged) apart() *output.Ledger {
	l := m.Ledger
	l.Sites, l.Steps = m.ownSites, slices.Clone(m.Steps)
	for i := range l.Steps {
		l.Steps[i].Site = m.ownSiteOf[i]
	}
	return &l
}

// siteKey tells a site by its source. Repeat counts the equal sites before it in its own ledger.
type siteKey struct {
	source, line, column, repeat int
	function, role               string
	operands                     trace.Operands
	predicate                    trace.Predicate
	branches                     bool
}

func merge(folders []*results.Folder) *merged {
	m := &merged{siteNumbers: map[siteKey]int{}}
	folders = slices.DeleteFunc(slices.Clone(folders), func(f *results.Folder) bool { return f.Ledger == nil })
	// The first target that has a site tells what it guards, and a sketch knows less of that.
	slices.SortStableFunc(folders, func(a, b *results.Folder) int { return count(lacksSteps(a.Ledger)) - count(lacksSteps(b.Ledger)) })
	for i, f := range folders {
		l := *f.Ledger
		if lacksSteps(&l) {
			l.Functions, l.Steps = sketch(l.Sites)
			m.sketched = true
		}
		for _, s := range l.Steps {
			m.ownSiteOf = append(m.ownSiteOf, shiftIfSet(s.Site, len(m.ownSites)))
		}
		sources := m.addSources(f)
		sites := m.addSites(&l, sources)
		m.addCourse(&l, sources, sites, fmt.Sprint(i, " "))
		m.Tests, m.Inputs = append(m.Tests, l.Tests...), append(m.Inputs, l.Inputs...)
		m.testFolders = append(m.testFolders, slices.Repeat([]*results.Folder{f}, len(l.Tests))...)
		m.functionFolders = append(m.functionFolders, slices.Repeat([]*results.Folder{f}, len(l.Functions))...)
	}
	return m
}

func lacksSteps(l *output.Ledger) bool { return len(l.Steps) == 0 && len(l.Sites) > 0 }

// addSources returns the new number of each of a folder's sources.
func (m *merged) addSources(f *results.Folder) (numbers []int) {
	earlier, taken := m.Sources, map[int]bool{}
	for _, s := range f.Ledger.Sources {
		number := findSource(earlier, s, taken)
		if number < 0 {
			if slices.ContainsFunc(earlier, func(old output.LedgerSource) bool { return old.Path == s.Path }) {
				m.warnings = append(m.warnings, fmt.Sprintf("%s has another version of %s, which the page shows apart and "+
					"the lcov file leaves out; build all targets from the same source to merge them", f.Path, visible(s.Path)))
			}
			number = len(m.Sources)
			m.Sources, m.paths = append(m.Sources, s), append(m.paths, nil)
		}
		if m.Sources[number].Text == nil {
			m.Sources[number].Text, m.Sources[number].Note = s.Text, s.Note
		}
		taken[number] = true
		m.paths[number] = append(m.paths[number], s.Path)
		numbers = append(numbers, number)
	}
	return numbers
}

// findSource returns the number of the same file, or -1. Two jobs may have had it in different folders.
func findSource(known []output.LedgerSource, s output.LedgerSource, taken map[int]bool) int {
	moved := -1
	for i, old := range known {
		if taken[i] || filepath.Base(old.Path) != filepath.Base(s.Path) {
			continue
		}
		textIsMissing := old.Text == nil || s.Text == nil
		sameText := !textIsMissing && bytes.Equal(old.Text, s.Text)
		if old.Path == s.Path && (sameText || textIsMissing) {
			return i
		}
		if sameText && moved < 0 {
			moved = i
		}
	}
	return moved
}

// addSites returns the new number of each of a ledger's sites.
func (m *merged) addSites(l *output.Ledger, sources []int) (numbers []int) {
	repeats := map[siteKey]int{}
	for _, s := range l.Sites {
		s.Source = sources[s.Source]
		for side := range s.Outcomes {
			o := &s.Outcomes[side]
			o.Test, o.Input = shiftIfSet(o.Test, len(m.Tests)), shiftIfSet(o.Input, len(m.Inputs))
		}
		m.ownSites = append(m.ownSites, s)
		first := siteKey{s.Source, s.Line, s.Column, 0, s.Function, s.Role, s.Operands, s.Predicate, s.Branches}
		key := first
		key.repeat = repeats[first]
		repeats[first]++
		number, known := m.siteNumbers[key]
		if known {
			for side := range s.Outcomes {
				mergeOutcome(&m.Sites[number].Outcomes[side], s.Outcomes[side], s.Operands)
			}
		} else {
			number, m.siteNumbers[key] = len(m.Sites), len(m.Sites)
			m.Sites = append(m.Sites, s)
		}
		numbers = append(numbers, number)
	}
	return numbers
}

func shiftIfSet(number, by int) int {
	if number == 0 {
		return 0
	}
	return number + by
}

// mergeOutcome keeps the run that covered an outcome, or else the closer one.
func mergeOutcome(o *output.LedgerOutcome, other output.LedgerOutcome, operands trace.Operands) {
	attempts, executions := o.Attempts+other.Attempts, o.Executions+other.Executions
	isCloser := len(other.Left) > 0 && (len(o.Left) == 0 ||
		ledger.Distance(operands, other.Left, other.Right) < ledger.Distance(operands, o.Left, o.Right))
	if !o.Covered && (other.Covered || isCloser) || o.Test == 0 && other.Test > 0 {
		*o = other
	}
	o.Attempts, o.Executions = attempts, executions
}

// addCourse puts a prefix before each type, since no pointer leads into another target.
func (m *merged) addCourse(l *output.Ledger, sources, sites []int, prefix string) {
	firstFunction, firstStep := len(m.Functions), len(m.Steps)
	for _, f := range l.Functions {
		f.Source, f.Entry, f.Type = renumberIfSet(f.Source, sources), f.Entry+firstStep, prefix+f.Type
		m.Functions = append(m.Functions, f)
	}
	m.Steps = slices.Grow(m.Steps, len(l.Steps))
	for _, s := range l.Steps {
		s.Source, s.Site = renumberIfSet(s.Source, sources), renumberIfSet(s.Site, sites)
		s.Callees, s.Takes = shifted(s.Callees, firstFunction), shifted(s.Takes, firstFunction)
		s.Targets, s.Next, s.Unwatched = shifted(s.Targets, firstStep), shifted(s.Next, firstStep), shifted(s.Unwatched, firstStep)
		if s.Pointer != "" {
			s.Pointer = prefix + s.Pointer
		}
		m.Steps = append(m.Steps, s)
	}
}

// renumberIfSet is for numbers that count from 1.
func renumberIfSet(number int, numbers []int) int {
	if number == 0 {
		return 0
	}
	return numbers[number-1] + 1
}

func shifted(numbers []int, by int) []int {
	if by == 0 {
		return numbers
	}
	list := slices.Clone(numbers)
	for i := range list {
		list[i] += by
	}
	return list
}

// sketch makes functions and steps for a ledger of the first release, which knows only its sites and
// what may guard them. Such a function has no Last.
func sketch(sites []output.LedgerSite) (functions []output.LedgerFunction, steps []output.LedgerStep) {
	// starts has the steps that stand for coming to each site: its own, and its function's entry.
	starts := make([][]int, len(sites))
	for i, s := range sites {
		if i == 0 || s.Function != sites[i-1].Function || s.Source != sites[i-1].Source {
			functions = append(functions, output.LedgerFunction{
				Name: s.Function, Source: s.Source + 1, First: cmp.Or(s.Line, 1), Entry: len(steps),
			})
			steps = append(steps, output.LedgerStep{})
		}
		own := len(steps)
		starts[i] = []int{own, functions[len(functions)-1].Entry}
		steps = append(steps, output.LedgerStep{Site: i + 1})
		if s.Branches {
			steps[own].Targets = []int{own + 1, own + 2}
			steps = append(steps, output.LedgerStep{}, output.LedgerStep{})
		}
	}
	for i, s := range sites {
		if s.Guard == 0 {
			continue
		}
		guard := &steps[starts[(s.Guard-1)/2][0]]
		if len(guard.Targets) > 0 {
			behind := &steps[guard.Targets[(s.Guard-1)%2]]
			behind.Unwatched = append(behind.Unwatched, starts[i]...)
		}
	}
	return functions, steps
}
