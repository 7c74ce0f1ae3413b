package executor

import (
	"slices"
	"time"

	"fizz/server/trace"
)

// symbolizingTime is what the runtime allows a sanitizer for its report, on top of the run's limit.
const symbolizingTime = 20 * time.Second

// sanitizerOptions leave it to the runtime when to look for leaks.
func (t *Target) sanitizerOptions(symbolize bool) []string {
	naming := "symbolize=0"
	if symbolize || t.Sanitizers.Suppresses(t.settings) {
		naming = "symbolize=1"
	}
	return t.Sanitizers.Environment(t.settings, "abort_on_error=1", "leak_check_at_exit=0", naming)
}

// DebuggerOptions have a sanitizer's report stop the program where it is. The leak check cannot
// work under a debugger.
func (t *Target) DebuggerOptions() []string {
	return t.Sanitizers.Environment(t.settings, "abort_on_error=1", "detect_leaks=0")
}

// rememberReport keeps what it takes to run a sanitized result again.
func (e *Executor) rememberReport(b *trace.Batch, r *trace.Result) {
	again := *b
	again.Inputs, again.Custom, again.Guide = [][]byte{slices.Clone(r.Input)}, false, nil
	e.unsymbolized = &again
}

// symbolizeReport runs the last input again. Naming a report's frames takes far longer than the run,
// so it is done only for a report that somebody reads, and outside the run's time limit.
func (e *Executor) symbolizeReport() {
	b := e.unsymbolized
	e.unsymbolized = nil
	again, err := New(e.ctx, e.target, Spawn)
	if err != nil {
		return
	}
	defer again.Close() //nolint:errcheck // the plain report is kept
	again.symbolize = true
	_ = again.Run(b, func(_ int, r *trace.Result) bool {
		if r.Ending == trace.Sanitized {
			e.stderr = again.stderr
		}
		return true
	})
}
