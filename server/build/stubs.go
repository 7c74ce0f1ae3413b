package build

import (
	"fmt"
	"strings"
)

// Stub is a symbol that the program uses and nothing defines.
type Stub struct {
	Name string `json:"name"`
	// Kind is variable, or what a function returns: integer (also a pointer or nothing), float,
	// struct (in memory) or noreturn. Bytes is the size of the variable or of the result.
	Kind  string `json:"kind"`
	Bytes uint64 `json:"bytes"`
}

// Stubs returns those that fizz build gave a target.
func Stubs(target string) []Stub {
	l, _ := readLabel(target) // a label that cannot be read has none
	return l.Stubs
}

// parseStubs reads what the pass printed.
func parseStubs(text string) (stubs []Stub) {
	for line := range strings.Lines(text) {
		var s Stub
		if _, err := fmt.Sscanf(line, "stub %s %d %s", &s.Kind, &s.Bytes, &s.Name); err == nil {
			stubs = append(stubs, s)
		}
	}
	return stubs
}
