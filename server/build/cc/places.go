package cc

import (
	"slices"
	"strings"
)

// KeepPlaces drops or rewrites the flags that would strip the function names, lines and columns that
// a finding needs. None of those flags affects the generated code.
func KeepPlaces(flags []string) (kept []string) {
	for _, flag := range flags {
		switch {
		case slices.Contains([]string{"-g0", "-ggdb0", "-gline-directives-only"}, flag):
			kept = append(kept, "-gline-tables-only")
		case slices.Contains([]string{"-s", "-gno-column-info", "-gno-inline-line-tables", "-fno-split-dwarf-inlining"}, flag):
		case strings.HasPrefix(flag, "-gsplit-dwarf"):
			kept = append(kept, flag)
			kept = append(kept, Quietly([]string{"-fsplit-dwarf-inlining"})...)
		case strings.HasPrefix(flag, "-Wl,"):
			words := strings.Split(flag, ",")
			for i := range words {
				words[i] = keepSymbols(words[i])
			}
			kept = append(kept, strings.Join(words, ","))
		default:
			kept = append(kept, flag)
		}
	}
	return kept
}

// keepSymbols replaces a linker's flag for stripping with one that every linker ignores.
func keepSymbols(word string) string {
	if slices.Contains([]string{"-s", "-S", "--strip-all", "--strip-debug", "-strip-all", "-strip-debug"}, word) {
		return "-g"
	}
	return word
}

// againstMerging returns flags that keep the optimiser from merging similar instructions of two
// branches. Two bugs would otherwise crash at the same instruction, and count as one finding.
func (l *line) againstMerging() (flags []string) {
	for _, option := range []string{"enable-tail-merge", "simplifycfg-sink-common", "simplifycfg-hoist-common"} {
		if !slices.Contains(l.llvmOptions, option) { // LLVM refuses an option that is given twice
			flags = append(flags, "-mllvm", "-"+option+"=false")
		}
	}
	return flags
}
