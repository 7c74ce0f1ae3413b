package triage

import (
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
)

// blameHang places a hang at its loop, since where in the loop a run is stopped is chance. The loop
// is in the outermost function that still passes sites; those around it only wait for it.
func blameHang(p *program.Program, calls stack, loop []uint32) Bug {
	what := output.Finding{Kind: output.KindHang}
	for i, call := range slices.Backward(calls) {
		first := firstSiteIn(p, call, loop)
		if first != nil {
			call.Line, call.Column = first.Line, first.Column
			return blame(p, what, append(stack{call}, calls[i+1:]...))
		}
	}
	return blame(p, what, calls)
}

func firstSiteIn(p *program.Program, call symbols.Frame, sites []uint32) (first *program.Site) {
	for _, number := range sites {
		site := &p.Sites[number]
		if site.Line == 0 || !isSameFunction(site, call) {
			continue
		}
		if first == nil || site.Line < first.Line || site.Line == first.Line && site.Column < first.Column {
			first = site
		}
	}
	return first
}

// A site's function has C++'s parameters and template arguments, which a frame's lacks.
func isSameFunction(site *program.Site, call symbols.Frame) bool {
	name := strings.TrimPrefix(call.Function, "task.")
	name = name[strings.LastIndex(name, ":")+1:]
	if name == "" || site.Path != call.Path {
		return false
	}
	words := strings.FieldsFunc(site.Function, func(r rune) bool { return strings.ContainsRune(" :(<", r) })
	return slices.Contains(words, name)
}
