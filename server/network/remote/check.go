package remote

import (
	"slices"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// soundBatch reports whether a batch from the network is one that a real search could send to this target.
func soundBatch(b *trace.Batch, target *executor.Target) bool {
	p, l := target.Program, b.Limits
	g := b.Guide
	if g != nil && (len(g.Seen) != p.Slots() || len(g.Closest) != p.Slots() || len(g.Watch) != p.Slots()) {
		return false
	}
	if b.Changed != nil || len(b.Required) > 0 && int(slices.Max(b.Required)) >= p.Slots() {
		return false
	}
	if int(b.Rehearsal.Loop) > len(p.Loops) || b.Rehearsal.StateBytes < 0 {
		return false
	}
	return len(b.Earlier) == 0 && b.Mode <= trace.Screen && b.Padding < trace.PaddingCount && (b.Mode != trace.Focus || int(b.Site) < len(p.Sites)) &&
		min(l.Records, l.Bytes, l.Depth) >= 0 && l.Time >= 0 && l.Memory >= 0 && (!b.Custom || target.CustomMutator || target.CrossOver)
}
