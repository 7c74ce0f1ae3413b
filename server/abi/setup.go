package abi

// #include "region.h"
import "C"

import (
	"errors"
	"strings"

	"golang.org/x/sys/unix"

	"fizz/server/trace"
)

// ErrVersion refuses a target whose runtime has another layout.
var ErrVersion = errors.New("it was built by another version of fizz; build it again")

// Setup tells a starting target how to work; see struct fizz_setup.
type Setup struct {
	Describe, InProcess, Resettable, Quiet   bool
	InitializeLate, Locks, Restorable, Opens bool
	Source                                   trace.Source
	Sanitizer                                Code
	// Libraries are loaded before the first run. Unless there are MaxLibraries of them, a run that
	// loads another ends the target; see NewLibrary.
	Libraries []string
}

// Code is a range of addresses in the executable's file.
type Code struct {
	Start, End uint32
}

// Hello is what a target says of itself when it has started.
type Hello struct {
	Bits, Sites, Slots int
	// What the program has, and whether it had threads when it said hello.
	Main, Harness, Mutator, Sanitizer, Threads bool
}

// WriteSetup prepares the region for a new process.
func (r *Region) WriteSetup(s Setup) {
	shared := r.shared
	shared.first_seal, shared.header_seal = C.FIZZ_SEAL, C.FIZZ_SEAL
	shared.guide_seal, shared.output_seal = C.FIZZ_SEAL, C.FIZZ_SEAL
	shared.hello, shared.frame_count, shared.new_library[0] = C.struct_fizz_hello{}, 0, 0
	shared.setup = C.struct_fizz_setup{
		describe:        flag(s.Describe),
		in_process:      flag(s.InProcess),
		resettable:      flag(s.Resettable),
		quiet:           flag(s.Quiet),
		source:          C.uint32_t(s.Source),
		initialize_late: flag(s.InitializeLate),
		locks:           flag(s.Locks),
		restorable:      flag(s.Restorable),
		opens:           flag(s.Opens),
		wants_libraries: flag(len(s.Libraries) < MaxLibraries),
		sanitizer_start: C.uint32_t(s.Sanitizer.Start),
		sanitizer_end:   C.uint32_t(s.Sanitizer.End),
	}
	copy(view[byte](&shared.libraries[0], len(shared.libraries)), strings.Join(s.Libraries, "\x00")+"\x00\x00")
}

// ReadHello checks that the target has the same layout, and returns what it said.
func (r *Region) ReadHello() (Hello, error) {
	h := r.shared.hello
	if h.version != Version || h.region_bytes != C.sizeof_struct_fizz_region {
		return Hello{}, ErrVersion
	}
	if h.slots > MaxSlots || h.sites > h.slots {
		return Hello{}, ErrCorrupt
	}
	return Hello{
		Bits: 8 * int(h.pointer_bytes), Sites: int(h.sites), Slots: int(h.slots),
		Main: h.features&C.FIZZ_HAS_MAIN != 0, Harness: h.features&C.FIZZ_HAS_HARNESS != 0,
		Mutator: h.features&C.FIZZ_HAS_MUTATOR != 0, Sanitizer: h.features&C.FIZZ_HAS_SANITIZER != 0,
		Threads: h.features&C.FIZZ_HAS_THREADS != 0,
	}, nil
}

// NewLibrary is the instrumented library whose loading ended the target, or "".
func (r *Region) NewLibrary() string { return text(r.shared.new_library[:]) }

// Stack is the one that a target that is not Quiet has left. The executable's Object is empty.
func (r *Region) Stack() []trace.Frame {
	var stack []trace.Frame
	for i := range min(r.shared.frame_count, C.FIZZ_MAX_FRAMES) {
		frame := &r.shared.frames[i]
		stack = append(stack, trace.Frame{Object: text(frame.object[:]), Address: uint64(frame.address)})
	}
	return stack
}

func text(chars []C.char) string { return unix.ByteSliceToString(view[byte](&chars[0], len(chars)-1)) }
