package abi

// #include "outside.h"
// static struct fizz_outside outside_row(int i) { return fizz_outside_table[i]; }
import "C"

import (
	"path"
	"strings"
	"sync"
)

// Traits is a set of facts about a symbol from outside the program; see enum fizz_trait.
type Traits uint32

// The traits that the server acts on.
const (
	ReadsInput      Traits = C.FIZZ_READS_INPUT
	OpensFiles      Traits = C.FIZZ_OPENS_FILES
	Contained       Traits = C.FIZZ_CONTAINED
	TakesLock       Traits = C.FIZZ_TAKES_LOCK
	StartsThread    Traits = C.FIZZ_STARTS_THREAD
	LoadsLibrary    Traits = C.FIZZ_LOADS_LIBRARY
	ChecksUndefined Traits = C.FIZZ_CHECKS_UNDEFINED
	Waits           Traits = C.FIZZ_WAITS
	SeesTime        Traits = C.FIZZ_SEES_TIME
)

type outsidePattern struct {
	pattern string
	traits  Traits
}

// outsideTable has the table's plain names, and then its patterns in order.
var outsideTable = sync.OnceValues(func() (names map[string]Traits, patterns []outsidePattern) {
	names = map[string]Traits{}
	for i := range C.int(C.FIZZ_OUTSIDE_ROWS) {
		row := C.outside_row(i)
		for name := range strings.FieldsSeq(C.GoString(row.names)) {
			if strings.Contains(name, "*") {
				patterns = append(patterns, outsidePattern{name, Traits(row.traits)})
			} else {
				names[name] = Traits(row.traits)
			}
		}
	}
	return names, patterns
})

// TraitsOf looks up a symbol that the pass has reported. It reports no stateless one.
func TraitsOf(symbol string) Traits {
	names, patterns := outsideTable()
	traits, listed := names[symbol]
	if listed {
		return traits
	}
	for _, each := range patterns {
		matches, _ := path.Match(each.pattern, symbol) // the patterns are well formed
		if matches {
			return each.traits
		}
	}
	return 0
}
