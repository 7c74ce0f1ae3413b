package triage

import (
	"fmt"
	"slices"
	"strings"

	"fizz/server/results/output"
)

// FailOn holds the kinds of entry that fail a job although they are not bugs.
type FailOn []string

var optionalKinds = []string{output.KindHang, output.KindMemory, output.KindExit}

// ParseFailOn checks the words of --fail-on.
func ParseFailOn(words []string) (FailOn, error) {
	for _, word := range words {
		if !slices.Contains(optionalKinds, word) {
			return nil, fmt.Errorf("--fail-on cannot be %q; give any of %s", word, strings.Join(optionalKinds, ","))
		}
	}
	return words, nil
}

// Has reports whether entries of a kind fail a job.
func (f FailOn) Has(kind string) bool { return slices.Contains(f, kind) }
