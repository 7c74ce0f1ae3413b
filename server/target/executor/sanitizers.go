package executor

import (
	"slices"
	"time"

	"fizz/server/target/trace"
)

// symbolizingTime is what the runtime allows a sanitizer for its report, on top of the run's limit.
const symbolizingTime = 20 * time.Second

// detail says how much a sanitizer's report tells. Detail is slow.
type detail struct {
	// names has it symbolise its frames.
	names bool
	// fullStacks has it follow an allocation's stack through code without frame pointers.
	fullStacks bool
	// shown sends all that the target writes to Command.Stdout and Command.Stderr.
	shown bool
	// searches says that a judge repeats whatever is reported, so the sanitizer may keep less.
	searches bool
}

func (t *Target) symbolizes(d detail) bool { return d.names || t.Sanitizers.Suppresses(t.settings) }

// sanitizerOptions leave it to the runtime when to look for leaks.
func (t *Target) sanitizerOptions(d detail) []string {
	sanitizers, suppresses := t.Sanitizers.Set, t.Sanitizers.Suppresses(t.settings)
	common := []string{"abort_on_error=1", "leak_check_at_exit=0", "symbolize=0"}
	if t.symbolizes(d) {
		common[len(common)-1] = "symbolize=1"
	}
	if d.fullStacks {
		common = append(common, "fast_unwind_on_malloc=0")
	}
	if d.searches {
		sanitizers = sanitizers.ForSearch()
	}
	// A search tells leaks apart by their innermost frames. But a suppression may name any frame.
	if d.searches && !suppresses {
		common = append(common, "malloc_context_size=8")
	}
	return sanitizers.Environment(t.settings, common...)
}

// WithFullStacks returns a runner whose sanitizer knows the whole stack of each allocation, at many
// times the cost. The executor is a Spawn.
func (e *Executor) WithFullStacks() trace.Runner { return fullStacks{e} }

type fullStacks struct{ *Executor }

func (f fullStacks) Run(b *trace.Batch, visit trace.Visit) error {
	f.stop()
	f.detail.fullStacks = true
	defer func() { f.detail.fullStacks = false }()
	slower := *b
	slower.Limits.Time += symbolizingTime
	return f.Executor.Run(&slower, visit)
}

// DebuggerOptions have a sanitizer's report stop the program where it is. The leak check cannot
// work under a debugger.
func (t *Target) DebuggerOptions() []string {
	return t.Sanitizers.Environment(t.settings, "abort_on_error=1", "detect_leaks=0")
}

func hasSanitizerReport(r *trace.Result) bool {
	return r.Ending == trace.Sanitized || len(r.Warnings) > 0
}

// rememberReport keeps what it takes to run a sanitized result again.
func (e *Executor) rememberReport(b *trace.Batch, r *trace.Result) {
	again := *b
	again.Inputs, again.Custom, again.Guide = [][]byte{slices.Clone(r.Input)}, false, nil
	e.unsymbolized, e.unsymbolizedDetail = &again, e.detail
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
	again.detail = detail{names: true, fullStacks: e.unsymbolizedDetail.fullStacks}
	_ = again.Run(b, func(_ int, r *trace.Result) bool {
		if hasSanitizerReport(r) {
			e.stderr = again.stderr
		}
		return true
	})
}
