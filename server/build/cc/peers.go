package cc

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// AFLMacros define what afl-cc does for a persistent harness. A build for libFuzzer goes without the
// macro by which programs test for AFL++, since that may give a harness a main of its own.
func (o *Options) AFLMacros() []string {
	macros := []string{
		"-D__AFL_FUZZ_INIT()=", "-D__AFL_INIT()=((void)0)",
		"-D__AFL_LOOP(turns)=" + callOf("int", "__afl_persistent_loop", "unsigned", "turns"),
		"-D__AFL_FUZZ_TESTCASE_BUF=" + callOf("unsigned char *", "__fizz_afl_buffer", "void", ""),
		"-D__AFL_FUZZ_TESTCASE_LEN=" + callOf("unsigned", "__fizz_afl_length", "void", ""),
	}
	for _, name := range []string{"", "_START_OFF", "_ON", "_OFF", "_DISCARD", "_SKIP"} {
		macros = append(macros, "-D__AFL_COVERAGE"+name+"()=")
	}
	if os.Getenv("AFL_USE_LSAN") != "" { // fizz checks for leaks by itself
		macros = append(macros, "-D__AFL_LEAK_CHECK()=",
			"-D__AFL_LSAN_OFF()="+callOf("void", "__lsan_disable", "void", "")+";",
			"-D__AFL_LSAN_ON()="+callOf("void", "__lsan_enable", "void", "")+";")
	}
	if !o.Fuzzer && !o.FuzzerNoLink {
		macros = append(macros, "-D__AFL_HAVE_MANUAL_CONTROL=1")
	}
	return macros
}

// callOf declares a function of the runtime and calls it, in one expression. The label keeps C++ from
// mangling its name.
func callOf(result, name, parameter, argument string) string {
	return "(__extension__({ " + result + " " + name + "_(" + parameter + `) __asm__("` + name + `"); ` +
		name + "_(" + argument + "); }))"
}

// sanitizerVariables are those by which the builds for AFL++ and honggfuzz ask for a sanitizer.
var sanitizerVariables = []struct{ variable, sanitizer string }{
	{"AFL_USE_ASAN", "address"}, {"AFL_USE_MSAN", "memory"}, {"AFL_USE_UBSAN", "undefined"},
	{"AFL_USE_TSAN", "thread"}, {"AFL_USE_LSAN", "leak"},
	{"HFUZZ_CC_ASAN", "address"}, {"HFUZZ_CC_MSAN", "memory"}, {"HFUZZ_CC_UBSAN", "undefined"},
}

func sanitizersOfEnvironment() (flags []string) {
	for _, each := range sanitizerVariables {
		if os.Getenv(each.variable) != "" {
			flags = append(flags, "-fsanitize="+each.sanitizer)
		}
	}
	return flags
}

// BuilderFlags tell a harness which fizz to hand over to; see rt/input_harness_handover.c. They go
// before the user's flags, so that a soname among those wins.
func BuilderFlags() []string {
	self, err := os.Executable()
	if err != nil {
		return nil
	}
	return []string{"-Xlinker", "-soname=fizz:" + filepath.Join(filepath.Dir(self), "fizz")}
}

// libFuzzerArchive matches an argument that links libFuzzer by its file, as older builds for OSS-Fuzz and
// callers of LLVMFuzzerRunDriver do.
var libFuzzerArchive = regexp.MustCompile(`^(-l` + libFuzzerNames + `|(-l:|/|[^-].*/)?lib` + libFuzzerNames + `\.a)$`)

const libFuzzerNames = `(Fuzzer|FuzzingEngine|clang_rt\.fuzzer(_no_main)?(-\w+)?)`

// replaceLibFuzzer has the runtime stand in for such an archive, which would see no coverage.
func (l *line) replaceLibFuzzer(archive string) {
	l.linkable = true
	if strings.Contains(filepath.Base(archive), "_no_main") {
		l.FuzzerNoLink = true
	} else {
		l.Fuzzer = true
	}
}

// libFuzzerLibraries are those that clang links for libFuzzer's sake, and that builds have come to
// rely on. A program that does not use them is spared their loading.
func (l *line) libFuzzerLibraries() []string {
	libraries := []string{"-lm", "-lpthread", "-lrt", "-ldl"}
	if !l.noCXXLibrary {
		libraries = append([]string{l.cxxLibrary()}, libraries...)
	}
	return append(append([]string{"-Wl,--push-state,--as-needed"}, libraries...), "-Wl,--pop-state")
}

func (l *line) cxxLibrary() string {
	if l.libcxx {
		return "-lc++"
	}
	return "-lstdc++"
}
