package triage

import (
	"strings"

	"fizz/server/target/trace"
)

// UncheckedLeaks explains a run whose LeaksUnchecked is set.
func UncheckedLeaks(r *trace.Result) string {
	message := "leaks are not checked, because LeakSanitizer fails; it needs ptrace, " +
		"so allow that (in Docker: --cap-add SYS_PTRACE) and use no debugger, or else set LSAN_OPTIONS=detect_leaks=0"
	first, _, _ := strings.Cut(strings.TrimSpace(string(r.Report)), "\n")
	if first != "" {
		message += "; it wrote: " + first
	}
	return message
}

func (k *Keeper) warnOfUncheckedLeaks(r *trace.Result) {
	if r.LeaksUnchecked && !k.warnedOfLeaks.Swap(true) {
		k.Warn(UncheckedLeaks(r))
	}
}
