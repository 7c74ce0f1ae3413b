package ledger

import (
	"bytes"
	"path/filepath"
	"slices"

	"fizz/server/results/output"
	"fizz/server/target/csource"
)

// key tells a site by its line's text, so that it is still known when lines are added above it.
type key struct {
	file, function, role, line string
	column, repeat             int
}

func keys(sources []output.LedgerSource, sites []output.LedgerSite) []key {
	files := make([]*csource.File, len(sources))
	for i, s := range sources {
		files[i] = csource.New(s.Text)
	}
	list, repeats := make([]key, len(sites)), map[key]int{}
	for i, s := range sites {
		k := key{filepath.Base(sources[s.Source].Path), s.Function, s.Role, files[s.Source].Line(s.Line), s.Column, 0}
		list[i] = k
		list[i].repeat = repeats[k]
		repeats[k]++
	}
	return list
}

// earlier is what the ledger of a resumed campaign said of an outcome.
type earlier struct {
	entry
	covered bool
}

// merge adds an outcome's past to a copy of its entry.
func (e *entry) merge(old *earlier, covered bool) {
	e.attempts, e.executions, e.advances = e.attempts+old.attempts, e.executions+old.executions, max(e.advances, old.advances)
	switch {
	case covered && old.covered && old.input != nil:
		e.analysis, e.seconds = old.analysis, old.seconds
	case !covered && old.left != nil && (e.left == nil || old.distance <= e.distance):
		e.input, e.analysis, e.seconds, e.left, e.right = old.input, old.analysis, old.seconds, old.left, old.right
	}
}

// resume returns what an old ledger says of the outcomes that the program still has. The new file
// has its build and its sources.
func (l *Ledger) resume(file, old *output.Ledger) map[int]earlier {
	for i := range file.Sources {
		// The sources may have been moved or edited since, but this is the build that the old text fits.
		at := slices.IndexFunc(old.Sources, func(s output.LedgerSource) bool { return s.Path == file.Sources[i].Path })
		if file.Build == old.Build && at >= 0 && old.Sources[at].Text != nil &&
			(old.Sources[at].Note == "" && file.Sources[i].Note != "" || file.Sources[i].Text == nil) {
			file.Sources[i] = old.Sources[at]
		}
	}
	// Any edit may change how close an input comes, anywhere.
	same := file.Bits == old.Bits && slices.Equal(file.Flags, old.Flags) && slices.Equal(file.Args, old.Args) &&
		slices.EqualFunc(file.Sources, old.Sources, func(a, b output.LedgerSource) bool {
			return bytes.Equal(a.Text, b.Text) && (a.Text != nil || file.Build == old.Build)
		})
	kept, before := map[int]earlier{}, map[key]*output.LedgerSite{}
	for i, k := range keys(old.Sources, old.Sites) {
		before[k] = &old.Sites[i]
	}
	for i, k := range keys(file.Sources, l.sites(file.Sources)) {
		site := before[k]
		if site == nil || site.Operands != l.program.Sites[i].Operands {
			continue
		}
		for side, o := range site.Outcomes {
			if !o.Covered && !same || o.Input == 0 && o.Attempts == 0 {
				continue
			}
			e := entry{attempts: o.Attempts, executions: o.Executions, analysis: o.Analysis, seconds: float64(o.Seconds)}
			if o.Input > 0 {
				e.input = &old.Inputs[o.Input-1]
			}
			if len(o.Left) > 0 {
				e.left, e.right, e.advances = o.Left, o.Right, o.Advances
				e.distance = Distance(site.Operands, o.Left, o.Right)
			}
			kept[2*i+side] = earlier{e, o.Covered}
		}
	}
	return kept
}
