package triage

import (
	"fmt"
	"sync"

	"fizz/server/results/output"
	"fizz/server/target/program"
)

// A search can crash with ever new stacks. Beyond this many, all are forgotten.
const maxRemembered = 1024

type sighting struct {
	program *program.Program
	ending  string
}

// remembered spares the runs that end alike a search through the source, which takes far longer than a run.
var remembered = struct {
	sync.Mutex
	bugs map[sighting]Bug
}{bugs: map[sighting]Bug{}}

// blame places, names and signs a bug. Of what, only Kind, Signal and Detail are set. The result's
// slices are shared.
func blame(p *program.Program, what output.Finding, calls stack) Bug {
	ending := fmt.Appendln(nil, what.Kind, what.Signal, what.Detail)
	for _, f := range calls {
		ending = fmt.Appendln(ending, f.At.Object, f.At.Address, f.Function, f.File, f.Path, f.Line, f.Column)
	}
	key := sighting{p, string(ending)}

	remembered.Lock()
	defer remembered.Unlock()
	b, found := remembered.bugs[key]
	if found {
		return b
	}
	if len(remembered.bugs) == maxRemembered {
		clear(remembered.bugs)
	}
	remembered.bugs[key] = newBug(p, what, calls)
	return remembered.bugs[key]
}
