package cc

import (
	"fizz/server/build/toolchain"
)

// Harness is the function that a libFuzzer harness defines.
const Harness = "LLVMFuzzerTestOneInput"

// SourceFlags make clang leave in its output what the pass and the reports need. They go before
// the user's flags, which may ask for more debug information.
func SourceFlags() []string {
	return []string{
		"-gline-tables-only", "-fasynchronous-unwind-tables",
		// This flag adds no code by itself. Without some coverage flag, clang drops the attribute
		// no_sanitize("coverage") before the pass can see it.
		"-Xclang", "-fsanitize-coverage-indirect-calls",
	}
}

// HeaderFlag lets a program include fizz.h. Any other folder comes first.
func HeaderFlag(t *toolchain.Toolchain) string { return "-idirafter" + t.Include }

// CompileFlags make clang instrument what it compiles.
func CompileFlags(t *toolchain.Toolchain) []string {
	return append(SourceFlags(), "-fpass-plugin="+t.Plugin, HeaderFlag(t))
}

// ProgramFlags link an executable with the runtime. They go after its objects and libraries.
func ProgramFlags(t *toolchain.Toolchain, bits int) ([]string, error) {
	runtime, err := t.Runtime(bits)
	return append([]string{
		// Once main is wrapped, only this makes the linker look for it in the user's archives.
		"-Wl,--wrap=main,--undefined=main",
		"-Wl,--undefined=__wrap_main", // lld leaves it null if main is weak, as a harness's is
		"-Wl,--undefined=__fizz_exports,--export-dynamic-symbol=__fizz_exports",
		// A sanitizer's own definition would win over a weak one, and the program's clash with a strong one.
		"-Wl,--undefined=__fizz_on_warning,--defsym=__ubsan_on_report=__fizz_on_warning",
		"-Wl,-z,now", // or else each forked run would look up the same symbols
	}, linkerInput(runtime)...), err
}

// LibraryFlags link a shared library. They go after its objects and libraries.
func LibraryFlags(t *toolchain.Toolchain, bits int) ([]string, error) {
	shim, err := t.Shim(bits)
	return linkerInput(shim), err
}

// linkerInput passes a file so that no earlier -x applies to it.
func linkerInput(path string) []string { return []string{"-Xlinker", path} }
