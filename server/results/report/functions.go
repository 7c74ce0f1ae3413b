package report

import (
	"cmp"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/reach"
)

// function is a function of the source, which the targets may have several copies of.
type function struct {
	name   string
	source *source
	first  int
	state  reach.State
	// entry is the first step of a copy, chosen as a line's step is.
	entry int
	// sketched says that only its sites are known.
	sketched bool
	lines    []*line
	sites    []*site
}

// functionKey tells a function by its source. Without its line, it stands for any of that name.
type functionKey struct {
	physical
	name string
}

func (r *Report) findFunctions() {
	r.functionOf = make([]*function, len(r.ledger.Functions))
	known := map[functionKey]*function{}
	// A sketched function's first line is not known, so it comes last and joins another by its name.
	for _, sketched := range []bool{false, true} {
		for number, f := range r.ledger.Functions {
			if isSketched(f) == sketched {
				r.functionOf[number] = r.addFunction(f, known)
			}
		}
	}
	for step, lines := range r.stepLines {
		if f := r.functionAt(step); f != nil {
			f.lines = append(f.lines, lines...)
		}
	}
	for _, f := range r.functions {
		slices.SortFunc(f.lines, func(a, b *line) int {
			return cmp.Or(a.number-b.number, cmp.Compare(a.source.Path, b.source.Path))
		})
		f.lines = slices.Compact(f.lines)
	}
}

func isSketched(f output.LedgerFunction) bool { return f.Source > 0 && f.Last == 0 }

// addFunction returns nil for a function that is not shown.
func (r *Report) addFunction(f output.LedgerFunction, known map[functionKey]*function) *function {
	// A function that the user left out of the instrumentation has no lines.
	isInstrumented := len(r.ledger.Steps[f.Entry].Lines) > 0 || isSketched(f)
	if f.Source == 0 || f.First < 1 || !isInstrumented || isCompilersOwn(f.Name) {
		return nil
	}
	p, _ := r.physicalLine(f.Source, f.First)
	if p.source == nil {
		return nil
	}
	exact, byName := functionKey{p, f.Name}, functionKey{physical{source: p.source}, f.Name}
	shown := known[exact]
	if isSketched(f) {
		shown = known[byName]
	}
	if shown == nil {
		shown = &function{name: functionName(f.Name), source: p.source, first: p.line, entry: f.Entry, sketched: isSketched(f)}
		known[exact], known[byName] = shown, shown
		r.functions, p.source.functions = append(r.functions, shown), append(p.source.functions, shown)
	}
	state := r.reach.State(f.Entry)
	if state > shown.state || shown.state == reach.Never && r.hasBetterReason(f.Entry, shown.entry) {
		shown.state, shown.entry = state, f.Entry
	}
	return shown
}

// isCompilersOwn reports whether clang wrote a function, to set up the variables of a C++ file.
func isCompilersOwn(name string) bool {
	return strings.HasPrefix(name, "__cxx_global_") || strings.HasPrefix(name, "_GLOBAL__")
}

// functionAt returns the function that a step is in, or nil if that is not shown.
func (r *Report) functionAt(step int) *function { return r.functionOf[r.reach.Owner(step)] }
