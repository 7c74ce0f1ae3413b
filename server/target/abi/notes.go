package abi

// #include "region.h"
import "C"

import (
	"encoding/binary"
	"slices"

	"fizz/server/target/trace"
)

// The header and the trace vocabulary must agree.
var _ [C.FIZZ_MAX_FAILURES]trace.Failure = trace.Failures{}

// maxStacks is above the number of leaks and warnings that the runtime notes.
const maxStacks = 1024

// notes decodes a result's evidence; see enum fizz_note_kind.
func (d *Decoder) notes(shared []byte) bool {
	d.result.Evidence = trace.Evidence{}
	d.result.Allocations = nil
	if len(shared) == 0 {
		return true
	}
	if len(shared) > C.FIZZ_MAX_NOTES {
		return false
	}
	e := &d.result.Evidence
	var stacks [][]trace.Frame
	// By the index of their stacks.
	checks, failures := map[int]string{}, map[int]trace.Failed{}
	for rest := slices.Clone(shared); len(rest) > 0; {
		kind, data, ok := cutNote(&rest)
		switch {
		case !ok:
			return false
		case kind == C.FIZZ_NOTE_STACK:
			stacks = append(stacks, nil)
		case kind == C.FIZZ_NOTE_FRAME && len(stacks) > 0 && len(data) >= 8:
			last := &stacks[len(stacks)-1]
			*last = append(*last, trace.Frame{Address: binary.LittleEndian.Uint64(data), Object: string(data[8:])})
		case kind == C.FIZZ_NOTE_WARNING && len(data) > 0:
			checks[len(stacks)] = string(data)
		case kind == C.FIZZ_NOTE_FAILED && len(data) == C.sizeof_struct_fizz_failed:
			n := numbers(data)
			failures[len(stacks)] = trace.Failed{Failure: trace.Failure{Place: n[0], Count: n[1], Lasting: n[2] != 0}, Number: n[3]}
		case kind == C.FIZZ_NOTE_ALLOCATIONS:
			d.result.Allocations = numbers(data)
		case kind == C.FIZZ_NOTE_REPORT:
			e.Report = data
		case kind == C.FIZZ_NOTE_EARLIER:
			e.Earlier = append(e.Earlier, data)
		case kind == C.FIZZ_NOTE_LOOP && len(data) == 4:
			e.Loop = append(e.Loop, binary.LittleEndian.Uint32(data))
		default:
			return false
		}
	}
	var ofEnding [][]trace.Frame
	for i, stack := range stacks {
		failed, isFailure := failures[i]
		switch {
		case isFailure:
			failed.Stack = stack
			e.Failed = append(e.Failed, failed)
		case checks[i] != "":
			e.Warnings = append(e.Warnings, trace.Warning{Check: checks[i], Stack: stack})
		default:
			ofEnding = append(ofEnding, stack)
		}
	}
	if len(ofEnding) > 0 {
		e.Stack = ofEnding[0]
		e.MoreStacks = append(e.MoreStacks, ofEnding[1:]...)
	}
	return d.soundEvidence(e)
}

func numbers(data []byte) []uint32 {
	list := make([]uint32, len(data)/4)
	for i := range list {
		list[i] = binary.LittleEndian.Uint32(data[4*i:])
	}
	return list
}

func cutNote(rest *[]byte) (kind uint32, data []byte, ok bool) {
	if len(*rest) < C.sizeof_struct_fizz_note {
		return 0, nil, false
	}
	kind, size := binary.LittleEndian.Uint32(*rest), int(binary.LittleEndian.Uint32((*rest)[4:]))
	body := (*rest)[C.sizeof_struct_fizz_note:]
	if size > len(body) {
		return 0, nil, false
	}
	*rest = body[size:]
	return kind, body[:size:size], true
}

func (d *Decoder) soundEvidence(e *trace.Evidence) bool {
	return len(e.MoreStacks)+len(e.Warnings) < maxStacks && len(e.Failed) <= trace.MaxFailures &&
		!slices.ContainsFunc(e.AllStacks(), unsoundStack) &&
		!slices.ContainsFunc(e.Loop, func(site uint32) bool { return int(site) >= d.hello.Sites })
}

func unsoundStack(stack []trace.Frame) bool {
	return len(stack) > C.FIZZ_MAX_FRAMES ||
		slices.ContainsFunc(stack, func(f trace.Frame) bool { return len(f.Object) > C.FIZZ_PATH_BYTES })
}
