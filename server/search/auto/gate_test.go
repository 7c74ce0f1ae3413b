package auto

import (
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/mutate"
	"fizz/server/target/trace"
)

func TestGateKeepsTheLightestInputOfEachSlot(t *testing.T) {
	const slots = 16
	g, random := &gate{slot: 0}, mutate.Random(1)
	lightest := map[uint32]uint64{}
	for range 2000 {
		r := &trace.Result{Input: make([]byte, random.Below(500)), Steps: uint64(random.Below(5000))}
		for slot := range uint32(slots) {
			if slot == g.slot || random.OneIn(slots) {
				r.Hits = append(r.Hits, trace.Hit{Slot: slot})
				least, known := lightest[slot]
				if !known || weight(len(r.Input), r.Steps) < least {
					lightest[slot] = weight(len(r.Input), r.Steps)
				}
			}
		}
		if g.wants(r) {
			g.add(&entry{Seed: mutate.Seed{Input: r.Input}, steps: r.Steps}, r.Hits, slots)
		}
		require.True(t, g.pick(&random, nil).held())
	}
	for slot, least := range lightest {
		owner := g.pool[g.owners[slot]-1]
		require.LessOrEqual(t, 100*weight(len(owner.Input), owner.steps), heavierPercent*least)
	}
	require.LessOrEqual(t, len(g.pool), slots+1, "an input without a slot is dropped")
}
