package abi

// #include "region.h"
import "C"

import (
	"slices"

	"fizz/server/target/trace"
)

const maxSignal = 64

// Check holds a result that was decoded elsewhere to all that Next would. It derives anew what Next
// derives: the branching values.
func (d *Decoder) Check(r *trace.Result) bool {
	if len(r.Input) > MaxBytes || len(r.Records) > MaxRecords || !d.soundOutline(r) || !d.soundEvidence(&r.Evidence) {
		return false
	}
	if d.Untyped {
		r.Values = nil
	}
	least := uint32(0)
	for i := range r.Records {
		record := &r.Records[i]
		if !d.soundRecord(r, record, least) || !deriveDifference(r, record) {
			return false
		}
		least = record.NBytes
	}
	return (len(r.Values) == 0 && (d.Untyped || r.Lost) || valuesTile(r)) &&
		!slices.ContainsFunc(r.Hits, func(h trace.Hit) bool { return !d.soundHit(h) }) &&
		!slices.ContainsFunc(r.Approaches, func(a trace.Approach) bool { return !d.soundApproach(r, &a) })
}

// soundOutline checks the fields that are not lists.
func (d *Decoder) soundOutline(r *trace.Result) bool {
	return r.Ending < trace.EndingCount && r.Limit < trace.LimitCount && r.Signal >= 0 && r.Signal <= maxSignal &&
		int(r.NewStateAt) <= len(r.Input) && (int(r.ErrorSite) < d.hello.Sites || !r.ErrorReached && r.ErrorSite == 0)
}

func valuesTile(r *trace.Result) bool {
	offset := 0
	for _, v := range r.Values {
		if v.Type >= trace.TypeCount || int(v.Offset) != offset {
			return false
		}
		offset = v.End()
	}
	return offset == len(r.Input)
}

// soundRecord checks all but the operands. The record before it had read least bytes.
func (d *Decoder) soundRecord(r *trace.Result, record *trace.Record, least uint32) bool {
	return int(record.Site) < d.hello.Sites && record.NBytes >= least && int(record.NBytes) <= len(r.Input) &&
		record.Predicate < trace.PredicateCount
}

// deriveDifference sets the record's F, unless its operands are unsound.
func deriveDifference(r *trace.Result, record *trace.Record) bool {
	if record.Operands < trace.WideSigned {
		record.F = trace.Difference(record.Operands, record.Left, record.Right)
		return true
	}
	if !inBlob(r, record.Operands, record.Left, record.Right) {
		return false
	}
	left, right := r.Wide(record)
	record.F = trace.WideDifference(record.Operands, left, right)
	return true
}

func inBlob(r *trace.Result, operands trace.Operands, offset, size uint64) bool {
	blob := uint64(len(r.Blob))
	return operands < trace.OperandsCount && size <= C.FIZZ_MAX_BUFFER && offset <= blob &&
		offset+2*size <= blob && (operands == trace.Buffers || size == trace.WideBytes)
}

func (d *Decoder) soundHit(h trace.Hit) bool {
	return int(h.Slot) < d.hello.Slots && h.Class != 0 && h.Class&(h.Class-1) == 0
}

func (d *Decoder) soundApproach(r *trace.Result, a *trace.Approach) bool {
	return int(a.Slot) < d.hello.Slots && int(a.NBytes) <= len(r.Input) &&
		(a.Operands < trace.WideSigned || inBlob(r, a.Operands, a.Left, a.Right))
}
