package executor

import (
	"debug/elf"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"fizz/server/abi"
	"fizz/server/trace"
)

// symbolizingTime is what a run is allowed on top of its limit for a sanitizer's symbolizer.
const symbolizingTime = 20 * time.Second

// sanitizerOptions come before the user's own. The runtime decides when to look for leaks.
func sanitizerOptions(symbolize bool) []string {
	common := "abort_on_error=1:symbolize=0:"
	// Suppressions name functions, so they only match symbolised stacks.
	if symbolize || strings.Contains(os.Getenv("ASAN_OPTIONS")+os.Getenv("LSAN_OPTIONS"), "suppressions") {
		common = "abort_on_error=1:symbolize=1:"
	}
	const heap = "allocator_may_return_null=1:leak_check_at_exit=0:"
	var options []string
	for _, option := range [][2]string{
		// A short quarantine keeps the heap in pages that are already mapped.
		{"ASAN_OPTIONS", common + heap + "quarantine_size_mb=32:"},
		{"UBSAN_OPTIONS", common + "halt_on_error=1:report_error_type=1:print_stacktrace=1:"},
	} {
		options = append(options, option[0]+"="+option[1]+os.Getenv(option[0]))
	}
	return options
}

var sanitizerPrefixes = []string{
	"_ZN11__sanitizer", "_ZN6__asan", "_ZN6__lsan", "_ZN7__ubsan", "_ZN14__interception",
	"__ubsan_handle_", "__interceptor_", "__asan_report_",
}

// sanitizerCode finds the sanitizers' runtime in an executable. Clang links it as one piece between
// _start and the program; what a linker puts before _start only runs at the start.
func sanitizerCode(path string) abi.Code {
	file, err := elf.Open(path)
	if err != nil {
		return abi.Code{}
	}
	defer file.Close() //nolint:errcheck // only read
	symbols, err := file.Symbols()
	if err != nil {
		symbols, _ = file.DynamicSymbols() // all that a stripped file has
	}
	code := abi.Code{Start: math.MaxUint32}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value > file.Entry &&
			slices.ContainsFunc(sanitizerPrefixes, func(prefix string) bool { return strings.HasPrefix(s.Name, prefix) }) {
			code = abi.Code{Start: min(code.Start, uint32(s.Value)), End: max(code.End, uint32(s.Value+s.Size))}
		}
	}
	return code
}

// rememberReport keeps what it takes to run a sanitized result again.
func (e *Executor) rememberReport(b *trace.Batch, r *trace.Result) {
	again := *b
	again.Inputs, again.Custom, again.Guide = [][]byte{slices.Clone(r.Input)}, false, nil
	again.Limits.Time += symbolizingTime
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
