package output

import "slices"

// When a LedgerFunction runs without a call.
const (
	StartsEachRun = "run"
	// StartsUncounted is for a constructor, LLVMFuzzerInitialize and a custom mutator. What they cover
	// is not counted.
	StartsUncounted = "uncounted"
)

// LedgerFunction is a program.CourseFunction.
type LedgerFunction struct {
	Name string `json:"name"`
	// Source, from 1, has its lines First to Last. It is absent for code that is not the program's own.
	Source int `json:"source,omitempty"`
	First  int `json:"first,omitempty"`
	Last   int `json:"last,omitempty"`
	// Entry is its first step. Its others follow, up to the next function's.
	Entry  int    `json:"entry"`
	Type   string `json:"type,omitempty"`
	Starts string `json:"starts,omitempty"`
	Stored bool   `json:"stored,omitempty"`
}

// LedgerStep is a program.Step.
type LedgerStep struct {
	// Source, from 1, has the lines if that is not the function's.
	Source int   `json:"source,omitempty"`
	Lines  []int `json:"lines,omitempty"`
	// Site counts from 1.
	Site      int    `json:"site,omitempty"`
	Callees   []int  `json:"callees,omitempty"`
	Pointer   string `json:"pointer,omitempty"`
	Takes     []int  `json:"takes,omitempty"`
	Targets   []int  `json:"targets,omitempty"`
	Next      []int  `json:"next,omitempty"`
	Unwatched []int  `json:"unwatched,omitempty"`
	Returns   bool   `json:"returns,omitempty"`
}

// badCourse reports whether a function or a step names something that the ledger lacks.
func (l *Ledger) badCourse() bool {
	previous := -1
	for _, f := range l.Functions {
		if f.Entry <= previous || f.Entry >= len(l.Steps) || uint(f.Source) > uint(len(l.Sources)) {
			return true
		}
		previous = f.Entry
	}
	hasOwnerlessSteps := len(l.Steps) > 0 && (len(l.Functions) == 0 || l.Functions[0].Entry > 0)
	return hasOwnerlessSteps || slices.ContainsFunc(l.Steps, l.badStep)
}

func (l *Ledger) badStep(s LedgerStep) bool {
	return uint(s.Source) > uint(len(l.Sources)) || uint(s.Site) > uint(len(l.Sites)) ||
		len(s.Targets) > 0 && (len(s.Targets) != 2 || s.Site == 0) ||
		anyOutside(len(l.Functions), s.Callees, s.Takes) || anyOutside(len(l.Steps), s.Targets, s.Next, s.Unwatched)
}

func anyOutside(count int, lists ...[]int) bool {
	for _, list := range lists {
		if slices.ContainsFunc(list, func(n int) bool { return n < 0 || n >= count }) {
			return true
		}
	}
	return false
}
