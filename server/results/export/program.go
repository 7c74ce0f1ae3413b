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
)

// program is what the folder knows of the program under test.
type program struct {
	bits                 int
	sources, flags, args []string
	stubs                []output.LedgerStub
	// needsClang says that it includes a header of libFuzzer.
	callsError, needsClang bool
}

func programOf(f *results.Folder) program {
	p := program{bits: 64, args: f.Summary.Args, callsError: f.Summary.ErrorReached}
	if l := f.Ledger; l != nil {
		p.bits, p.flags, p.args, p.stubs = l.Bits, l.Flags, l.Args, l.Stubs
		for _, s := range l.Sources {
			p.needsClang = p.needsClang || bytes.Contains(s.Text, []byte("<fuzzer/"))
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
	if data, _, err := f.Read(results.Metadata, 1<<20); err == nil && xml.Unmarshal(data, &metadata) == nil {
		if p.sources = []string{metadata.File}; metadata.Architecture == "32bit" {
			p.bits = 32
		}
	}
	return p
}

var checksOverflow = regexp.MustCompile(`^-fsanitize=.*(undefined|integer)`)

// command builds the test so that the program behaves as it did in the campaign.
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
	if len(p.stubs) > 0 {
		// gcc keeps the unused static functions that clang drops, and their symbols have no stubs.
		words = append(words, "-ffunction-sections", "-fdata-sections", "-Wl,--gc-sections")
		// A driver's assembly takes addresses as constants.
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
	if slices.ContainsFunc(p.sources, func(s string) bool { return slices.Contains([]string{".cc", ".cpp", ".cxx"}, filepath.Ext(s)) }) {
		words = append(words, "-lstdc++")
	}
	return shellescape.StripUnsafe(shellescape.QuoteCommand(words))
}
