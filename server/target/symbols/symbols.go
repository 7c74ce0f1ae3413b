// Package symbols names the functions and source lines of code addresses.
package symbols

import (
	"cmp"
	"debug/dwarf"
	"debug/elf"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/ianlancetaylor/demangle"

	"fizz/server/target/trace"
)

// Frame is one call in the source's terms. What is unknown is zero.
type Frame struct {
	// At is the code. A function shares it with those that were inlined into it.
	At       trace.Frame
	Function string
	// File is the source as the compiler was given it, and Path the same made absolute.
	File, Path   string
	Line, Column int
	// Discriminator tells apart pieces of code that have the same place, such as those of a macro.
	Discriminator int
	// Clang says that clang compiled it, as it did every program that fizz runs.
	Clang bool
	// System says that it is a sanitizer's or the system's code that was linked into the executable.
	System bool
	// InSymbol is the code's place in terms that other code does not move. Without a symbol it is the address.
	InSymbol SymbolPlace
	// Object is what is known of the whole file, or nil.
	Object *Object
}

// SymbolPlace is an offset in a function of a size.
type SymbolPlace struct {
	Offset, Size uint64
	// Namesakes counts the static functions of the same name that come before it.
	Namesakes int
}

// Object is an executable or a library.
type Object struct {
	// Sources are the files that its debug information names as compiled.
	Sources []string

	functions []elf.Symbol // by address
	debug     *dwarf.Data  // nil if there is none
	libraries []span
}

// Location is the frame's place in the source, or empty.
func (f Frame) Location() string {
	switch {
	case f.Line == 0:
		return ""
	case f.Column == 0:
		return fmt.Sprintf("%s:%d", f.File, f.Line)
	default:
		return fmt.Sprintf("%s:%d:%d", f.File, f.Line, f.Column)
	}
}

// Code is the frame's place in its object file.
func (f Frame) Code() string { return fmt.Sprintf("%s+%#x", filepath.Base(f.At.Object), f.At.Address) }

// Table reads each object file when first asked, since most campaigns never ask. The zero value
// is ready, and may be used concurrently.
type Table struct {
	mu      sync.Mutex
	objects map[string]*Object
	frames  map[trace.Frame][]Frame
}

// Resolve returns the calls at an address, innermost first. There is at least one.
func (t *Table) Resolve(at trace.Frame) []Frame {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.objects == nil {
		t.objects, t.frames = map[string]*Object{}, map[trace.Frame][]Frame{}
	}
	if t.objects[at.Object] == nil {
		t.objects[at.Object] = readObject(at.Object)
	}
	if t.frames[at] == nil {
		t.frames[at] = t.objects[at.Object].resolve(at)
	}
	return t.frames[at]
}

// readObject returns what it can read: a finding without a place is still a finding.
func readObject(path string) *Object {
	o := new(Object)
	file, err := elf.Open(path)
	if err != nil {
		return o
	}
	defer file.Close()
	static, _ := file.Symbols()
	dynamic, _ := file.DynamicSymbols()
	o.functions = slices.DeleteFunc(append(static, dynamic...), func(s elf.Symbol) bool {
		return elf.ST_TYPE(s.Info) != elf.STT_FUNC || s.Size == 0
	})
	// Of several names for one function, the shortest is the public one.
	slices.SortFunc(o.functions, func(a, b elf.Symbol) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(len(b.Name), len(a.Name)))
	})
	o.libraries = findLibraries(file, o.functions)
	o.debug, _ = file.DWARF()
	if o.debug != nil {
		o.Sources = sourcesOf(o.debug)
	}
	return o
}

func (o *Object) resolve(at trace.Frame) []Frame {
	frames := []Frame{{}}
	if o.debug != nil {
		frames = sourceFrames(o.debug, at.Address)
	}
	outermost := &frames[len(frames)-1]
	symbol := o.functionAt(at.Address)
	outermost.Function = cmp.Or(symbol.Name, outermost.Function)
	place := SymbolPlace{Offset: at.Address - symbol.Value, Size: symbol.Size}
	for _, other := range o.functions {
		if other.Value < symbol.Value && other.Name == symbol.Name {
			place.Namesakes++
		}
	}
	for i := range frames {
		frames[i].At, frames[i].Object, frames[i].InSymbol = at, o, place
		frames[i].System = outermost.Line == 0 && o.isLinkedIn(at, symbol.Name)
		frames[i].Function = demangle.Filter(frames[i].Function, demangle.NoParams, demangle.NoTemplateParams)
	}
	return frames
}

func (o *Object) functionAt(address uint64) elf.Symbol {
	i, _ := slices.BinarySearchFunc(o.functions, address+1, func(s elf.Symbol, a uint64) int { return cmp.Compare(s.Value, a) })
	if i == 0 || address-o.functions[i-1].Value >= o.functions[i-1].Size {
		return elf.Symbol{}
	}
	return o.functions[i-1]
}
