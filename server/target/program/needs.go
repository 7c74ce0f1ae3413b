package program

import (
	"slices"

	"fizz/server/target/abi"
)

// Needs are what a program depends on at run time, beyond computing and printing. The zero value
// is those of a program that any reset can restore.
type Needs struct {
	// Outside are the symbols that it uses and no instrumented module defines, sorted by name.
	Outside []Symbol
	// Replaces are the functions, such as malloc, that it defines although the runtime stands in for them.
	Replaces []string
	Features abi.Features
}

// Symbol is a function or a variable from outside the program.
type Symbol struct {
	Name   string
	Traits abi.Traits
}

// needsTable is what plugin/needs.cpp writes for one module.
type needsTable struct {
	Outside  []string     `json:"outside"`
	Provides []string     `json:"provides"`
	Replaces []string     `json:"replaces"`
	Features abi.Features `json:"features"`
}

// linkNeeds leaves out what one module needs and another provides.
func linkNeeds(modules []needsTable) (n Needs) {
	provided := map[string]bool{}
	var outside []string
	for _, module := range modules {
		for _, name := range module.Provides {
			provided[name] = true
		}
		outside = append(outside, module.Outside...)
		n.Replaces = append(n.Replaces, module.Replaces...)
		n.Features |= module.Features
	}
	slices.Sort(outside)
	for _, name := range slices.Compact(outside) {
		if !provided[name] {
			n.Outside = append(n.Outside, Symbol{name, abi.TraitsOf(name)})
		}
	}
	return n
}

// None reports whether the program needs nothing.
func (n Needs) None() bool { return len(n.Outside) == 0 && len(n.Replaces) == 0 && n.Features == 0 }

// Uses reports whether an outside symbol has any of the traits.
func (n Needs) Uses(traits abi.Traits) bool {
	return slices.ContainsFunc(n.Outside, func(s Symbol) bool { return s.Traits&traits != 0 })
}

// Without returns the needs that are left if some traits and features can be dealt with.
func (n Needs) Without(traits abi.Traits, features abi.Features) Needs {
	n.Outside = slices.DeleteFunc(slices.Clone(n.Outside), func(s Symbol) bool { return s.Traits&traits != 0 })
	n.Features &^= features
	return n
}
