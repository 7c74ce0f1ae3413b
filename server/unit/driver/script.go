package driver

import (
	"encoding/binary"

	"fizz/server/unit/ctype"
	"fizz/server/unit/plan"
)

// The operations of a script, as c/driver.c reads them.
const (
	opNew = iota
	opStore
	opStoreBits
	opLink
	opAddress
	opCopy
	opCall
	opRequire
	opWatch
	opMark
	opFollow
)

// What opRequire may ask of a number.
const (
	isNotZero = iota
	isNotNegative
	equals
)

const (
	// isGlobal marks the number of a block as the index of a global.
	isGlobal = 1 << 30
	none     = -1
	// mostWatched bounds the bytes of one global that are observed.
	mostWatched = 16 << 10
)

// variant is what a run may differ in without any effect on correct code.
type variant struct {
	// watches asks for the memory that the call leaves: all of it, or whether one of the mutants changes it.
	watches bool
	mutants []int
	// junk fills new blocks, and shift moves them all.
	junk, shift int
}

// place is an offset in a block.
type place struct{ block, offset int }

func (p place) plus(offset int) place { return place{p.block, p.offset + offset} }

// script encodes a test. It takes the parts in the order in which the test file spells them.
type script struct {
	bytes []byte
	// owners has for each block the Buffer that it holds, the Object that it points to, the Call that
	// fills it, or nil.
	owners []*plan.Value
	// objects are those built so far, with the blocks that hold their addresses.
	objects []plan.Built[place]
	result  place
}

func (s *script) encode(test *plan.Value, v variant, into []byte) []byte {
	*s = script{bytes: into[:0], owners: s.owners[:0], objects: s.objects[:0]}
	var outputs []*plan.Global
	shows := 0
	if v.watches {
		outputs = test.Function.Outputs
	}
	if v.watches && v.mutants == nil {
		shows = 1
	}
	s.emit(shows, v.junk, v.shift, len(v.mutants))
	s.emit(v.mutants...)
	s.setGlobals(test, true)
	for _, call := range test.Earlier().Parts {
		s.call(call, s.arguments(call, place{}), s.resultOf(call), none)
	}
	arguments := s.arguments(test.Tested(), place{})
	s.setGlobals(test, false)
	s.result = s.resultOf(test.Tested())
	for _, g := range outputs {
		s.emit(opWatch, g.Index, min(g.Type.Size, mostWatched))
	}
	s.emit(opMark)
	s.call(test.Tested(), arguments, s.result, none)
	if v.watches && test.Function.Type.Elem.Kind == ctype.Pointer {
		s.emit(opFollow, s.result.block, 0)
	}
	return s.bytes
}

func (s *script) emit(words ...int) {
	for _, word := range words {
		s.bytes = binary.LittleEndian.AppendUint32(s.bytes, uint32(word))
	}
}

func (s *script) newBlock(size int, state State, owner *plan.Value) place {
	s.emit(opNew, size, int(state))
	s.owners = append(s.owners, owner)
	return place{block: len(s.owners) - 1}
}

func (s *script) setGlobals(test *plan.Value, ofStubs bool) {
	for _, v := range test.Globals() {
		if v != nil && (v.Global.Stub != nil) == ofStubs {
			s.store(v, place{block: isGlobal + v.Global.Index})
		}
	}
}

// arguments returns the block of a call's arguments. The object that it builds, if any, is at self.
func (s *script) arguments(call *plan.Value, self place) place {
	offsets := argumentOffsets(call.Function)
	block := s.newBlock(offsets[len(offsets)-1], Local, nil)
	s.storeSiblings(call, func(i int) place { return block.plus(offsets[i]) })
	for i, argument := range call.Parts {
		if argument.Kind == plan.Self && call.Step == plan.Stores {
			s.link(block.plus(offsets[i]), self)
		} else if argument.Kind == plan.Self {
			s.copyPointer(block.plus(offsets[i]), self)
		}
	}
	return block
}

func (s *script) resultOf(call *plan.Value) place {
	return s.newBlock(call.Function.Type.Elem.Passed().Size, Local, nil)
}

func (s *script) call(call *plan.Value, arguments, result place, moved int) {
	s.emit(opCall, call.Function.Index, int(call.Bits), arguments.block, 0, result.block, 0, moved)
}

func (s *script) link(at, to place) { s.emit(opLink, at.block, at.offset, to.block, to.offset) }

func (s *script) copyPointer(at, from place) {
	s.emit(opCopy, at.block, at.offset, from.block, from.offset)
}

func (s *script) storeNumber(at place, size int, bits uint64) {
	s.emit(opStore, at.block, at.offset, size)
	s.bytes = binary.LittleEndian.AppendUint64(s.bytes, bits)[:len(s.bytes)+size]
}

// storeSiblings stores the arguments of a call or the members of a record.
func (s *script) storeSiblings(parent *plan.Value, at func(i int) place) {
	var last place // an End follows its buffer
	for i, part := range parent.Parts {
		switch {
		case part == nil:
		case part.Kind != plan.End:
			last = s.store(part, at(i))
		case parent.Parts[part.Mate] != nil && !parent.Parts[part.Mate].Null:
			buffer := parent.Parts[part.Mate]
			s.link(at(i), last.plus(buffer.Extent()*buffer.Elem.Type.Size))
		}
	}
}

// store writes a value to a place. For a Buffer it returns where that points.
func (s *script) store(v *plan.Value, at place) (buffer place) {
	switch {
	case v.Null:
		s.storeNumber(at, ctype.PointerSize, 0)
	case v.Width > 0:
		s.emit(opStoreBits, at.block, at.offset, v.Shift, v.Width, int(v.Bits), int(v.Bits>>32))
	case v.Kind == plan.Number || v.Kind == plan.Length:
		s.storeNumber(at, v.Type.Size, v.Bits)
	case v.Kind == plan.Buffer:
		state := Local
		if v.Heap {
			state = OnHeap
		}
		buffer = s.newBlock(v.Size()*v.Elem.Type.Size, state, v)
		s.storeElements(v, buffer)
		s.link(at, buffer)
	case v.Kind == plan.Array:
		s.storeElements(v, at)
		if v.Text {
			s.storeNumber(at.plus(len(v.Parts)), 1, 0)
		}
	case v.Kind == plan.Record || v.Kind == plan.Union:
		s.storeSiblings(v, func(i int) place { return at.plus(v.Members[i].Offset) })
	case v.Kind == plan.Callback:
		s.emit(opAddress, at.block, at.offset, v.Choices[v.Bits])
	case v.Kind == plan.Object:
		s.storeObject(v, at)
	}
	return buffer
}

func (s *script) storeElements(v *plan.Value, at place) {
	size := v.Elem.Type.Size
	if v.Elem.Kind != plan.Number {
		for i, part := range v.Parts {
			s.store(part, at.plus(i*size))
		}
		return
	}
	s.emit(opStore, at.block, at.offset, size*len(v.Parts))
	for _, part := range v.Parts {
		s.bytes = binary.LittleEndian.AppendUint64(s.bytes, part.Bits)[:len(s.bytes)+size]
	}
}

func (s *script) storeObject(v *plan.Value, at place) {
	if v.Alias > 0 {
		if other, found := plan.Aliased(s.objects, v); found {
			s.copyPointer(at, other)
		} else {
			s.storeNumber(at, ctype.PointerSize, 0)
		}
		return
	}
	self := s.newBlock(ctype.PointerSize, Local, v)
	for _, call := range v.Parts {
		s.step(call, self, v.Builders.Type.Elem.Size)
	}
	s.objects = append(s.objects, plan.Built[place]{Object: v, As: self})
	s.copyPointer(at, self)
}

// step makes one of the calls that build an object, whose address is kept at self.
func (s *script) step(call *plan.Value, self place, size int) {
	if call.Step == plan.Fills {
		s.link(self, s.newBlock(size, Local, call))
	}
	arguments, result, moved := s.arguments(call, self), s.resultOf(call), none
	for i, argument := range call.Parts {
		if argument.Kind == plan.Self && call.Step == plan.Moves {
			moved = argumentOffsets(call.Function)[i]
		}
	}
	s.call(call, arguments, result, moved)
	switch call.Step {
	case plan.Returns, plan.Moves:
		s.copyPointer(self, result)
	case plan.ReturnsWhole:
		s.link(self, result)
	case plan.Fills, plan.Stores:
		s.requireSuccess(call.Function, result)
	}
	s.require(self, ctype.PointerSize, isNotZero, 0)
}

// requireSuccess takes what a function returns at its end for success, or else true, or all but a negative number.
func (s *script) requireSuccess(f *plan.Function, result place) {
	switch t := f.Type.Elem.Passed(); {
	case t.Kind == ctype.Bool || t.Kind == ctype.Pointer:
		s.require(result, t.Size, isNotZero, 0)
	case t.Kind != ctype.Integer && t.Kind != ctype.Enum:
	case f.Success != nil && *f.Success >= 0:
		s.require(result, t.Size, equals, int(*f.Success))
	case t.Kind == ctype.Enum:
		s.require(result, t.Size, equals, 0)
	case t.Signed:
		s.require(result, t.Size, isNotNegative, 0)
	}
}

func (s *script) require(at place, size, test, wanted int) {
	s.emit(opRequire, at.block, at.offset, size, test, wanted, wanted>>32)
}
