package ordeal

import (
	"context"
	"fmt"
	"path/filepath"
	"time"
)

// Scribbles fuzzes a task and a harness that write over their region, for that long each.
func (o *Ordeal) Scribbles(ctx context.Context, length time.Duration) error {
	for _, kind := range []string{"TASK", "HARNESS"} {
		target, err := o.build(ctx, "scribbler", "scribbler.c", "-D"+kind)
		if err != nil {
			return err
		}
		dir, err := o.fresh("scribbles", kind)
		if err != nil {
			return err
		}
		args := []string{target, "--time", length.String(), "--seed", fmt.Sprint(o.Random.Uint32()), "--jobs", "1"}
		_, faults, err := o.execute(ctx, run{dir: dir, args: args, length: length})
		if err != nil {
			return err
		}
		r := readWhole(filepath.Join(dir, "out"))
		// A wild write may really make a run endless or greedy, so only findings are false.
		r.forbid(filepath.Join(dir, "out"), "findings")
		o.blame(dir, append(faults, r.faults...))
	}
	o.say("2 campaigns of %v on a target that writes over its region", length)
	return nil
}
