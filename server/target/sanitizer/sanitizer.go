// Package sanitizer knows clang's sanitizers: how each is detected, configured and parsed.
package sanitizer

import (
	"debug/elf"
	"math"
	"slices"
	"strings"
)

// Sanitizer is one row of the table.
type Sanitizer struct {
	// Name is what -fsanitize= calls it, and Title what its reports do.
	Name, Title string
	// Short is the part that its names share, as in ASAN_OPTIONS, __asan_default_options and the
	// namespace __asan.
	Short string
	// Symbol is one that only its runtime has, and the runtimes that contain its own.
	Symbol string
	// Options are fizz's own for it, and SearchOptions are shortcuts that only a search adds to them.
	Options, SearchOptions []string
	// ExitStatus, unless 0, is the status that it ends a process with in place of 1.
	ExitStatus int
	// HasHeap says that it replaces malloc.
	HasHeap bool
	// FollowsCalls says that it keeps state for each call, so a run cannot leave by a long jump.
	FollowsCalls bool
	// HasThread says that it runs a thread of its own, which rules out a snapshot.
	HasThread bool
	// Excludes are the sanitizers that clang cannot combine it with.
	Excludes []string
}

// All has a runtime that contains others before those.
var All = []Sanitizer{
	{
		Name: "address", Title: "AddressSanitizer", Short: "asan", Symbol: "__asan_init", HasHeap: true,
		// As OSS-Fuzz has it. The heap then stays in the processor's cache.
		SearchOptions: []string{"quarantine_size_mb=10"},
		Excludes:      []string{"memory", "thread"},
	},
	{
		Name: "memory", Title: "MemorySanitizer", Short: "msan", Symbol: "__msan_init", HasHeap: true, FollowsCalls: true,
		Options: []string{"halt_on_error=1"}, Excludes: []string{"thread", "leak"},
	},
	{
		Name: "thread", Title: "ThreadSanitizer", Short: "tsan", Symbol: "__tsan_init", HasHeap: true, FollowsCalls: true,
		Options: []string{"halt_on_error=1", "atexit_sleep_ms=0"}, ExitStatus: 66, Excludes: []string{"leak"}, HasThread: true,
	},
	{Name: "leak", Title: "LeakSanitizer", Short: "lsan", Symbol: "__lsan_do_recoverable_leak_check", HasHeap: true},
	{
		Name: "undefined", Title: "UndefinedBehaviorSanitizer", Short: "ubsan", Symbol: "__ubsan_get_current_report_data",
		// Unsigned overflow is defined, and OSS-Fuzz turns its check on only for the coverage that it adds.
		Options: []string{"report_error_type=1", "print_stacktrace=1", "silence_unsigned_overflow=1"},
	},
}

// Set holds the sanitizers whose runtimes an executable has, in the order of All.
type Set []Sanitizer

// Has reports whether any of them is one that accepts takes.
func (s Set) Has(accepts func(Sanitizer) bool) bool { return slices.ContainsFunc(s, accepts) }

// Runtime is what an executable has of the sanitizers.
type Runtime struct {
	Set
	// Start and End bound their code in it.
	Start, End uint32
}

// Detect finds the sanitizers in an executable, also those that were only linked. Clang links their
// code as one piece between _start and the program; what lies before _start only runs at the start.
func Detect(file *elf.File) Runtime {
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols() // all that a stripped file has
	prefixes := []string{"_ZN11__sanitizer", "_ZN14__interception", "__interceptor_", "___interceptor_"}
	for _, each := range All {
		prefixes = append(prefixes, "__"+each.Short+"_report_", "__"+each.Short+"_handle_", "_ZN6__"+each.Short, "_ZN7__"+each.Short)
	}
	r := Runtime{Start: math.MaxUint32}
	present := map[string]bool{}
	for _, s := range append(static, dynamic...) {
		// fizz's runtime refers to them all, weakly.
		if !strings.HasPrefix(s.Name, "_") || s.Section == elf.SHN_UNDEF && elf.ST_TYPE(s.Info) != elf.STT_FUNC {
			continue
		}
		present[s.Name] = true
		isTheirs := slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s.Name, prefix) })
		if isTheirs && elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value > file.Entry {
			r.Start, r.End = min(r.Start, uint32(s.Value)), max(r.End, uint32(s.Value+s.Size))
		}
	}
	r.Set = slices.DeleteFunc(slices.Clone(All), func(each Sanitizer) bool { return !present[each.Symbol] })
	return r
}
