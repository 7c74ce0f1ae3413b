package remote

import (
	"slices"

	"fizz/server/abi"
	"fizz/server/executor"
	"fizz/server/program"
	"fizz/server/trace"
)

const (
	maxBuffer = 64 // bytes of each operand
	maxSignal = 64
	maxFrames = 256
	maxPath   = 4096
)

// soundBatch reports whether a search could have asked this of the target.
func soundBatch(b *trace.Batch, target *executor.Target) bool {
	p, l := target.Program, b.Limits
	if g := b.Guide; g != nil && (len(g.Seen) != p.Slots() || len(g.Closest) != p.Slots() || len(g.Watch) != p.Slots()) {
		return false
	}
	return b.Mode <= trace.Screen && b.Padding < trace.PaddingCount && (b.Mode != trace.Focus || int(b.Site) < len(p.Sites)) &&
		min(l.Records, l.Bytes, l.Depth) >= 0 && l.Time >= 0 && l.Memory >= 0 && (!b.Custom || target.CustomMutator)
}

// soundResult holds a result to all that abi.Decoder would, and computes its branching values anew.
func soundResult(r *trace.Result, p *program.Program) bool {
	sites, slots, bytes := uint32(len(p.Sites)), uint32(p.Slots()), uint32(len(r.Input))
	return r.Ending < trace.EndingCount && r.Limit < trace.LimitCount && r.Signal >= 0 && r.Signal <= maxSignal &&
		len(r.Input) <= abi.MaxBytes && r.NewStateAt <= bytes && (r.ErrorSite < sites || !r.ErrorReached && r.ErrorSite == 0) &&
		len(r.Stack) <= maxFrames && !slices.ContainsFunc(r.Stack, func(f trace.Frame) bool { return len(f.Object) > maxPath }) &&
		soundValues(r) && soundRecords(r, sites) &&
		!slices.ContainsFunc(r.Hits, func(h trace.Hit) bool {
			return h.Slot >= slots || h.Class == 0 || h.Class&(h.Class-1) != 0
		}) &&
		!slices.ContainsFunc(r.Approaches, func(a trace.Approach) bool {
			return a.Slot >= slots || a.NBytes > bytes || !soundOperands(r, a.Operands, a.Left, a.Right)
		})
}

func soundValues(r *trace.Result) bool {
	offset := 0
	for _, v := range r.Values {
		if v.Type >= trace.TypeCount || int(v.Offset) != offset {
			return false
		}
		offset = v.End()
	}
	return offset == len(r.Input)
}

func soundRecords(r *trace.Result, sites uint32) bool {
	least := uint32(0)
	for i := range r.Records {
		record := &r.Records[i]
		if record.Site >= sites || record.NBytes < least || int(record.NBytes) > len(r.Input) ||
			record.Predicate >= trace.PredicateCount || !soundOperands(r, record.Operands, record.Left, record.Right) {
			return false
		}
		if least = record.NBytes; record.Operands < trace.WideSigned {
			record.F = trace.Difference(record.Operands, record.Left, record.Right)
		} else {
			left, right := r.Wide(record)
			record.F = trace.WideDifference(record.Operands, left, right)
		}
	}
	return len(r.Records) <= abi.MaxRecords
}

func soundOperands(r *trace.Result, kind trace.Operands, offset, size uint64) bool {
	blob := uint64(len(r.Blob))
	return kind < trace.WideSigned || kind < trace.OperandsCount && size <= maxBuffer && offset <= blob &&
		offset+2*size <= blob && (kind == trace.Buffers || size == trace.WideBytes)
}

// renamed returns the stack with one object under another name, since the target has a path of its
// own on each machine.
func renamed(stack []trace.Frame, from, to string) []trace.Frame {
	stack = slices.Clone(stack)
	for i := range stack {
		if stack[i].Object == from {
			stack[i].Object = to
		}
	}
	return stack
}

// targetObject stands for the target's path in a report.
const targetObject = "@target"
