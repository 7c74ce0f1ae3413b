package executor

import (
	"slices"
	"strings"

	"fizz/server/target/abi"
	"fizz/server/target/program"
)

// maySkipWaits reports whether the program waits, and could not tell if it did not.
func (t *Target) maySkipWaits(l lessons) bool {
	if l.distrustsSkips || l.distrustsCuts { // a skipped wait often cuts its run short
		return false
	}
	needs := t.Program.Needs
	return needs.Uses(abi.Waits) && !needs.Uses(abi.SeesTime|abi.StartsThread) && !t.clock &&
		!slices.ContainsFunc(t.Program.Functions, replacesWait)
}

// replacesWait reports whether a function may be the program's own version of one that waits.
func replacesWait(f *program.Function) bool {
	return abi.TraitsOf(strings.TrimPrefix(f.Name, "__wrap_"))&abi.Waits != 0
}

// DistrustSkips has every run wait as the program does, from now on.
func (t *Target) DistrustSkips() { t.learned.change(func(l *lessons) { l.distrustsSkips = true }) }
