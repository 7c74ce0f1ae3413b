package abi

// #include "region.h"
import "C"

import (
	"slices"
	"unsafe"

	"fizz/server/target/trace"
)

// Decoder turns a region's output into checked results. It reuses one result's memory.
type Decoder struct {
	// Untyped says that the target takes its input as plain bytes.
	Untyped bool

	hello  Hello
	rest   []byte
	result trace.Result
}

// NewDecoder returns a decoder for the target that said hello.
func NewDecoder(hello Hello) *Decoder { return &Decoder{hello: hello} }

// Reset starts on another output.
func (d *Decoder) Reset(output []byte) { d.rest = output }

// More reports whether a result is left.
func (d *Decoder) More() bool { return len(d.rest) > 0 }

// take cuts n elements off the output. It clears ok if they are not there.
func take[T any](d *Decoder, n C.uint32_t, ok *bool) []T {
	var zero T
	size := int(n) * int(unsafe.Sizeof(zero))
	if size > len(d.rest) {
		*ok = false
	}
	if n == 0 || !*ok {
		return nil
	}
	taken := view[T](&d.rest[0], int(n))
	d.rest = d.rest[size:]
	return taken
}

// Next decodes the next result, of one of inputs, and returns its index there.
// The result is valid until the next call.
func (d *Decoder) Next(inputs [][]byte) (int, *trace.Result, error) {
	ok, length := true, len(d.rest)
	headers := take[C.struct_fizz_result](d, 1, &ok)
	if !ok {
		return 0, nil, ErrCorrupt
	}
	h := headers[0]
	records := take[C.struct_fizz_record](d, h.records, &ok)
	approaches := take[C.struct_fizz_approach](d, h.approaches, &ok)
	values := take[uint32](d, h.values, &ok)
	hits := take[uint32](d, h.hits, &ok)
	blob := take[byte](d, h.blob, &ok)
	padding := take[byte](d, h.padding, &ok)
	notes := take[byte](d, h.notes, &ok)
	take[byte](d, C.uint32_t(len(d.rest)-length)&7, &ok)
	if !ok || int(h.index) >= len(inputs) || !d.header(&h, inputs[h.index], padding) {
		return 0, nil, ErrCorrupt
	}
	d.result.Blob = append(d.result.Blob[:0], blob...)
	if !d.values(values) || !d.records(records) || !d.hits(hits) || !d.approaches(approaches) || !d.notes(notes) {
		return 0, nil, ErrCorrupt
	}
	return int(h.index), &d.result, nil
}

func (d *Decoder) header(h *C.struct_fizz_result, input, padding []byte) bool {
	given := int(h.bytes_read) - len(padding)
	if given < 0 || given > len(input) || h.bytes_read > MaxBytes || h.records > MaxRecords {
		return false
	}
	r := &d.result
	r.Ending, r.Limit, r.Signal = trace.Ending(h.ending), trace.Limit(h.limit), int(h.signal)
	r.Address, r.Steps = uint64(h.address), uint64(h.steps)
	r.ErrorReached, r.ErrorSite = h.error_site != 0, uint32(max(h.error_site, 1)-1)
	r.Novel, r.NewStateAt = h.novel != 0, uint32(h.new_state_at)
	r.Overflow, r.HeapDamaged = h.flags&C.FIZZ_OVERFLOW != 0, h.flags&C.FIZZ_HEAP_DAMAGED != 0
	r.AfterCut, r.LeaksUnchecked = h.flags&C.FIZZ_AFTER_CUT != 0, h.flags&C.FIZZ_LEAKS_UNCHECKED != 0
	r.Exited, r.Status = h.flags&C.FIZZ_EXITED != 0, int(uint8(h.status))
	r.Unread, r.Rejected = h.flags&C.FIZZ_UNREAD != 0, h.flags&C.FIZZ_REJECTED != 0
	r.WroteInput, r.NewLookup = h.flags&C.FIZZ_WROTE_INPUT != 0, h.flags&C.FIZZ_NEW_LOOKUP != 0
	r.SkippedWait, r.BeginsTiming = h.flags&C.FIZZ_SKIPPED_WAIT != 0, h.flags&C.FIZZ_BEGINS_TIMING != 0
	r.TooSlow, r.LeftFiles = h.flags&C.FIZZ_TOO_SLOW != 0, h.flags&C.FIZZ_LEFT_FILES != 0
	r.Promising, r.AtLoopHead = h.flags&C.FIZZ_PROMISING != 0, h.flags&C.FIZZ_AT_LOOP_HEAD != 0
	r.Input = append(append(r.Input[:0], input[:given]...), padding...)
	return d.soundOutline(r)
}

func resize[T any](s *[]T, n int) []T {
	*s = slices.Grow((*s)[:0], n)[:n]
	return *s
}

func (d *Decoder) values(tags []uint32) bool {
	if d.Untyped {
		return true
	}
	values, offset := resize(&d.result.Values, len(tags)), 0
	for i, tag := range tags {
		if tag&MaxDepth >= uint32(trace.TypeCount) {
			return false
		}
		kind := trace.Type(tag & MaxDepth)
		values[i] = trace.Value{Offset: uint32(offset), Origin: tag >> C.FIZZ_DEPTH_BITS, Type: kind}
		offset += kind.Size()
	}
	return offset == len(d.result.Input)
}

func (d *Decoder) records(raw []C.struct_fizz_record) bool {
	records := resize(&d.result.Records, len(raw))
	least := uint32(0)
	for i := range raw {
		from, r := &raw[i], &records[i]
		r.Site, r.Context, r.NBytes = uint32(from.site), uint32(from.context), uint32(from.bytes_read)
		r.Direction, r.Xor = from.direction != 0, from.xored != 0
		r.Predicate, r.Operands = trace.Predicate(from.predicate), trace.Operands(from.operands)
		r.Left, r.Right = uint64(from.left), uint64(from.right)
		if !d.soundRecord(&d.result, r, least) {
			return false
		}
		least = r.NBytes
		// Nearly all operands are ints, whose difference cannot overflow.
		if r.Operands == trace.Signed && (r.Left+1<<62|(r.Right+1<<62))>>63 == 0 {
			r.F = float64(int64(r.Left - r.Right))
		} else if !deriveDifference(&d.result, r) {
			return false
		}
	}
	return true
}

func (d *Decoder) hits(raw []uint32) bool {
	hits := resize(&d.result.Hits, len(raw))
	for i, hit := range raw {
		hits[i] = trace.Hit{Slot: hit >> 8, Class: uint8(hit)}
		if !d.soundHit(hits[i]) {
			return false
		}
	}
	return true
}

func (d *Decoder) approaches(raw []C.struct_fizz_approach) bool {
	approaches := resize(&d.result.Approaches, len(raw))
	for i, approach := range raw {
		a := trace.Approach{
			Slot: uint32(approach.slot), NBytes: uint32(approach.bytes_read), Distance: uint64(approach.distance),
			Operands: trace.Operands(approach.operands), Left: uint64(approach.left), Right: uint64(approach.right),
		}
		if !d.soundApproach(&d.result, &a) {
			return false
		}
		approaches[i] = a
	}
	return true
}
