package campaign

import (
	"fmt"
	"os"
	"regexp"
	"sync"
	"testing"

	"fizz/server/search/engine"
)

// statusPanicInTest is none of fizz's own, so that no test can take it for the expected one.
const statusPanicInTest = 70

// panicPlace matches the first source line of fizz below a panic in a Go stack.
var panicPlace = regexp.MustCompile(`(?s)\npanic\(.*?\nfizz/[^\n]*\n\t[^\n]*?(\w+)/(\w+)\.go:(\d+)`)

// The jobs of all campaigns take turns in saving their panics.
var savingPanic sync.Mutex

// onPanic hears of each panic in a stage of the job's search, which then goes on.
func (j *job) onPanic(p engine.Panic) {
	if testing.Testing() {
		fmt.Fprintf(os.Stderr, "panic in a search stage: %s\n\n%s", p.Message, p.Stack)
		os.Exit(statusPanicInTest)
	}
	j.savePanic(p)
}

// savePanic saves and reports the job's first panic at each place.
func (j *job) savePanic(p engine.Panic) {
	name := "unknown"
	place := panicPlace.FindSubmatch(p.Stack)
	if place != nil {
		name = fmt.Sprintf("%s-%s-%s", place[1], place[2], place[3])
	}
	if j.panicked[name] {
		return
	}
	j.panicked[name] = true

	savingPanic.Lock()
	defer savingPanic.Unlock()
	folder, err := j.options.Output.AddInternalError(name, p.Input, fmt.Appendf(nil, "panic: %s\n\n%s", p.Message, p.Stack))
	remedy := "please report it with the input and the stack in " + folder
	if err != nil {
		remedy = fmt.Sprintf("please report it as %s, which could not be saved: %v", name, err)
	}
	j.options.Log.Warn("internal error in a search stage (" + p.Message + "): this is a fault of fizz, not of your program; " +
		"the search drops that piece of work and goes on; " + remedy)
}
