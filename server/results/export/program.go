package export

import (
	"bytes"
	"encoding/xml"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// program is what the folder knows of the program under test.
type program struct {
	bits                 int
	sources, flags, args []string
	stubs                []output.LedgerStub
	// unordered has the places at which the order of two reads is up to the compiler.
	unordered []string
	// needsClang is set if there are such places, or a source includes a header of libFuzzer, which only clang has.
	callsError, needsClang bool
	// usesAFL and usesHonggfuzz are set if a source has that tool's way to ask for inputs.
	usesAFL, usesHonggfuzz bool
	// hasSpareMain is set for a harness with a main of its own, which fizz did not run.
	hasSpareMain bool
}

func programOf(f *results.Folder) program {
	p := program{bits: 64, args: f.Summary.Args, callsError: f.Summary.ErrorReached}
	l := f.Ledger
	if l != nil {
		p.bits, p.flags, p.args, p.stubs = l.Bits, l.Flags, l.Args, l.Stubs
		p.unordered = unorderedReads(l.Sources)
		p.needsClang = len(p.unordered) > 0 || mentions(l, "<fuzzer/")
		p.usesAFL, p.usesHonggfuzz = mentions(l, "__AFL_"), mentions(l, "HF_ITER")
		// AFL++'s macros may turn on a main that fizz did not see.
		hasMain := p.usesAFL || slices.ContainsFunc(l.Functions, func(f output.LedgerFunction) bool { return f.Name == "main" })
		p.hasSpareMain = hasMain && f.Source() == trace.Harness && !mentions(l, "LLVMFuzzerRunDriver")
		for _, s := range l.Sources {
			if s.Unit {
				p.sources = append(p.sources, s.Path)
			}
		}
		for _, s := range l.Sites {
			p.callsError = p.callsError || s.Role == output.RoleError
		}
		return p
	}
	var metadata struct {
		File         string `xml:"programfile"`
		Architecture string `xml:"architecture"`
	}
	data, _, err := f.Read(results.Metadata, 1<<20)
	if err == nil && xml.Unmarshal(data, &metadata) == nil {
		p.sources = []string{metadata.File}
		if metadata.Architecture == "32bit" {
			p.bits = 32
		}
	}
	return p
}

func mentions(l *output.Ledger, word string) bool {
	return slices.ContainsFunc(l.Sources, func(s output.LedgerSource) bool { return bytes.Contains(s.Text, []byte(word)) })
}

var checksOverflow = regexp.MustCompile(`^-fsanitize=.*(undefined|integer)`)

// command returns a compiler command for the test, with flags that make the program behave as in the campaign.
func (p *program) command(path string) string {
	words := []string{"cc", "-g"}
	if p.needsClang {
		words[0] = "clang"
	}
	// Wrapping would hide an overflow from UBSan.
	if !slices.ContainsFunc(p.flags, checksOverflow.MatchString) {
		words = append(words, "-fwrapv")
	}
	if p.bits == 32 {
		words = append(words, "-m32")
	}
	if p.callsError {
		words = append(words, "-finstrument-functions") // see __cyg_profile_func_enter
	}
	if p.usesAFL {
		words = append(words, "-include", path) // see c/afl.h
	}
	if p.hasSpareMain {
		words = append(words, "-Wl,--wrap=main")
	}
	if len(p.stubs) > 0 {
		// gcc keeps the unused static functions that clang drops, and their symbols have no stubs.
		words = append(words, "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")
		// The inline assembly of driver tasks uses addresses as constants, which a PIE does not allow.
		words = append(words, "-fno-pie", "-no-pie")
	}
	files := append(slices.Clone(p.sources), path)
	if len(p.sources) == 0 {
		files = []string{"PROGRAM.c", path}
	}
	words = append(words, "-o", "regression")
	for _, file := range files {
		if strings.HasPrefix(file, "-") {
			file = "./" + file
		}
		words = append(words, file)
	}
	words = slices.Concat(words, p.flags, []string{"-lm"})
	isCxx := func(source string) bool {
		return slices.Contains([]string{".cc", ".cpp", ".cxx", ".c++", ".C", ".ii"}, filepath.Ext(source))
	}
	if slices.ContainsFunc(p.sources, isCxx) {
		words = append(words, "-lstdc++")
	}
	return shellescape.StripUnsafe(shellescape.QuoteCommand(words))
}
