// Package report presents output folders: as one HTML page, an lcov tracefile, SARIF and Markdown.
package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/results/reach"
)

// Report is one or more folders, with their sites and lines placed in their sources.
type Report struct {
	// Warnings tell of what could not be merged.
	Warnings []string

	folders []*results.Folder
	ledger  *merged
	reach   *reach.Analysis

	// origins has all the ledger's sources, and sources those that are shown, by name.
	origins, sources []*source
	sites            []*site
	// functions are those that are shown. functionOf has, for each of the ledger's, one of them or nil.
	functions, functionOf []*function
	// stepLines has the lines of each step.
	stepLines [][]*line

	findings []*finding
	// blockers are the missed branches, those that guard most code first.
	blockers []*site

	counter counter
	// assignments has, by the name of a variable or a field, the statements that set it.
	assignments map[string][]assignment
}

// New prepares the report of folders, which it merges by source.
func New(folders ...*results.Folder) *Report {
	r := &Report{folders: folders, ledger: merge(folders)}
	r.Warnings = r.ledger.warnings
	r.origins, r.sites = place(r.ledger)
	r.findings = r.collectFindings()
	crashes := r.crashes()
	r.reach = reach.Analyse(&r.ledger.Ledger, crashes)
	if len(folders) > 1 {
		r.reach.TakeCertainty(reach.Analyse(r.ledger.apart(), crashes))
	}
	r.findLines()
	r.findFunctions()
	r.relateSites()
	r.sources = slices.DeleteFunc(slices.Clone(r.origins), func(s *source) bool {
		return len(s.sites) == 0 && len(s.lines) == 0 && !s.Unit
	})
	r.divideSources()
	nameSources(r.sources)
	r.rankBlockers()
	return r
}

// HasSource reports whether any of the folders has a ledger.
func (r *Report) HasSource() bool {
	return slices.ContainsFunc(r.folders, func(f *results.Folder) bool { return f.Ledger != nil })
}

// title names the targets.
func (r *Report) title() string {
	const mostNames = 3
	var names []string
	for _, f := range r.folders {
		if name := targetName(f); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostNames {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:mostNames-1], ", "), len(names)-mostNames+1)
	}
	return strings.Join(names, ", ")
}

// targetName is the name of the executable. fizz run calls every one "target", so that one is named
// after the file in which its runs start.
func targetName(f *results.Folder) string {
	name := filepath.Base(cmp.Or(f.Summary.Target, f.Path))
	l := f.Ledger
	if name != output.TargetFile || l == nil || len(l.Sources) == 0 {
		return visible(name)
	}
	file := l.Sources[0]
	for _, function := range l.Functions {
		if function.Starts == output.StartsEachRun && function.Source > 0 && l.Sources[function.Source-1].Unit {
			file = l.Sources[function.Source-1]
		}
	}
	return visible(filepath.Base(file.Path))
}

// verdict is the result of all the campaigns in a few words. Failed says that it should fail a job.
func (r *Report) verdict() (text string, failed bool) {
	failing := 0
	for _, f := range r.findings {
		failing += count(f.Fails())
	}
	anyFolder := func(is func(*output.Summary) bool) bool {
		return slices.ContainsFunc(r.folders, func(f *results.Folder) bool { return is(f.Summary) })
	}
	switch {
	case failing > 0:
		return plural(failing, "new finding"), true
	case anyFolder(func(s *output.Summary) bool { return s.Untested != "" }):
		return "a campaign tested nothing", true
	case anyFolder(func(s *output.Summary) bool { return s.StopReason == output.Failed }):
		return "a campaign failed", true
	case anyFolder(func(s *output.Summary) bool { return s.StopReason == output.Running }):
		return "no new findings so far, in a campaign that has not ended", false
	default:
		return "no new findings", false
	}
}
