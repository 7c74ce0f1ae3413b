package symbols

import (
	"debug/elf"
	"math"
	"regexp"

	"fizz/server/target/trace"
)

// span is a range of addresses.
type span struct{ start, end uint64 }

var (
	sanitizerSymbol = regexp.MustCompile(`^(_ZN(11__sanitizer|6__[almt]san|7__ubsan|14__interception)|_+interceptor_|__ubsan_handle_|__asan_report_)`)
	// The linker puts rarely run code first, apart from the rest of its library.
	rarelyRun = regexp.MustCompile(`^(abort$|_[_A-Z].*\.cold$|__libc_|__cxxabiv1)`)
	// ASan's are in an archive of their own.
	allocator = regexp.MustCompile(`^_Z(n[wa][mj]|d[la]Pv)`)
)

// findLibraries returns where an executable has the sanitizers' runtime and the system's libraries.
// Clang links the first in one piece before the program, and the others after fizz's runtime.
func findLibraries(file *elf.File, functions []elf.Symbol) []span {
	sanitizers := span{start: math.MaxUint64}
	for _, s := range functions {
		if s.Value > file.Entry && sanitizerSymbol.MatchString(s.Name) {
			sanitizers = span{min(sanitizers.start, s.Value), max(sanitizers.end, s.Value+s.Size)}
		}
	}
	return []span{sanitizers, {endOfRuntime(file), math.MaxUint64}}
}

// endOfRuntime reads the section in which each file of the runtime notes where its code starts and
// ends. That outlasts stripping.
func endOfRuntime(file *elf.File) uint64 {
	section := file.Section("fizz_code")
	if section == nil {
		return math.MaxUint64
	}
	data, _ := section.Data()
	var end uint64
	for i := 0; i+4 <= len(data); i += 4 {
		distance := int32(file.ByteOrder.Uint32(data[i:]))
		end = max(end, section.Addr+uint64(i)+uint64(distance))
	}
	if end == 0 {
		return math.MaxUint64
	}
	return end
}

// isLinkedIn reports whether code without a line table is that of such a library.
func (o *Object) isLinkedIn(at trace.Frame, symbol string) bool {
	for _, library := range o.libraries {
		if library.start <= at.Address && at.Address < library.end {
			return true
		}
	}
	return rarelyRun.MatchString(symbol) || allocator.MatchString(symbol)
}
