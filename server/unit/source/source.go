// Package source learns from clang what a C file defines and uses: its functions and variables with
// their types, and the facts about their code from which tests are planned.
package source

import (
	"slices"

	"fizz/server/unit/ctype"
)

// File is a translation unit.
type File struct {
	// Path is as the user gave it.
	Path  string
	Flags []string
	// Functions and Variables are those that the file defines or uses, in the order of their
	// definitions or first declarations.
	Functions []*Function
	Variables []*Variable
	// Names has every identifier that is declared at file scope, and every macro. Macros has the latter.
	Names, Macros map[string]bool
	// Mutated is the file after preprocessing, with all its functions' mutants.
	Mutated []byte
}

// Function is a function that is defined or only declared.
type Function struct {
	Name   string
	Type   *ctype.Type
	Params []*Param
	// Defined says that it has a body, and Own that this is in the file itself, not in a header.
	Defined, Own bool
	// System says that the C library has it.
	System   bool
	Static   bool
	NoReturn bool
	// Formats says that it takes a format like that of printf.
	Formats bool
	// Warns says that a call may draw a warning, for a result that is unused or because it is deprecated.
	Warns bool
	// InlineOnly says that its definition is a C99 inline one, which gives the linker no code.
	InlineOnly bool
	// AddressTaken says that it is used other than by a call.
	AddressTaken bool
	Callers      []*Function
	Body
}

// Body holds the facts about one function's own code, without its callees.
type Body struct {
	// Uses are the functions that it calls or names.
	Uses []*Function
	// Reads are the variables that it names, and Writes those of them that it may change.
	Reads, Writes []*Variable
	// Fields has the names of the members that it uses.
	Fields map[string]bool
	// CallsPointers says that it calls through a function pointer.
	CallsPointers bool
	// HasStatics says that it keeps state in a static local variable.
	HasStatics bool
	// EntersKernel says that it has assembly that makes a system call.
	EntersKernel bool
	// MakesAddresses says that it converts a number to a pointer to something.
	MakesAddresses bool
	// Success is the constant that its last statement returns, if any.
	Success   *int64
	Guards    []Guard
	Decisions []Decision
	Mutants   []Mutant
}

// Decision is an expression of conditions that && and || join. Its result is that of the last
// condition that it evaluates, or the opposite if that one is Negated.
type Decision struct {
	// First and Last are its lines.
	First, Last int
	Negated     []bool
}

// Guard is an assert, or a call of abort, by which a function checks what its caller gave it.
type Guard struct {
	// First and Last are its lines.
	First, Last int
	// Holds is the condition that a caller must meet.
	Holds string
}

// Param is a parameter of a function.
type Param struct {
	Name string
	Type *ctype.Type
	// NonNull says that an attribute or `[static N]` rules out NULL.
	NonNull bool
	// Declared is the N of `T name[N]`.
	Declared int
	// CastTo is the pointer type to which the function converts a void pointer.
	CastTo *ctype.Type
	// AsString says that it is passed to a function such as strlen, and Freed to free.
	AsString, Freed bool
	// Compared says that the function compares it with something.
	Compared bool
	// Selects says that it is used as it is for an index, an offset or the count of a shift.
	Selects bool
	// Fills says that a caller passes it a local variable that has no value yet.
	Fills bool

	// written is its type as clang spells it.
	written string
	// passedTo are the parameters that get it as it is.
	passedTo []*Param
}

// Variable is a variable at file scope.
type Variable struct {
	Name        string
	Type        *ctype.Type
	Defined     bool
	Initialised bool
	// Initial has what its initialiser names.
	Initial Body
	// Target is what it points to, if it is a constant pointer that nothing defines, as to a board's registers.
	Target *Variable
}

// Reach is all that a call of some functions may come to.
type Reach struct {
	Functions []*Function
	Variables []*Variable
}

// Reach follows the calls and the initialisers from some functions, which come first in the result.
func (f *File) Reach(from ...*Function) Reach {
	var r Reach
	seen := map[any]bool{}
	var follow func(b *Body)
	add := func(functions []*Function) {
		for _, each := range functions {
			if !seen[each] {
				seen[each] = true
				r.Functions = append(r.Functions, each)
			}
		}
	}
	follow = func(b *Body) {
		add(b.Uses)
		for _, v := range b.Reads {
			if !seen[v] {
				seen[v] = true
				r.Variables = append(r.Variables, v)
				follow(&v.Initial)
			}
		}
	}
	add(from)
	for i := 0; i < len(r.Functions); i++ {
		follow(&r.Functions[i].Body)
	}
	return r
}

// Has reports whether any of the functions has a property.
func (r Reach) Has(property func(*Function) bool) bool {
	return slices.ContainsFunc(r.Functions, property)
}

// Function returns the function of a name, or nil.
func (f *File) Function(name string) *Function {
	for _, each := range f.Functions {
		if each.Name == name {
			return each
		}
	}
	return nil
}
