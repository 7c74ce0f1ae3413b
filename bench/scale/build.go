package scale

import (
	"context"
	"fmt"
	"math"
	"os"
	"time"

	"fizz/bench/proc"
	"fizz/bench/task"
)

const largeProgramSites = 50_000

// Build compares `fizz build` with its allowance, five times `clang -O0` plus two seconds, on each
// task. Without tasks it generates a large program.
func (l Lab) Build(ctx context.Context, tasks []task.Task) error {
	if err := os.MkdirAll(l.Dir, 0o755); err != nil {
		return err
	}
	if len(tasks) == 0 {
		t, err := l.write("large", branchingProgram(largeProgramSites))
		if err != nil {
			return err
		}
		tasks = append(tasks, t)
	}
	return onCores(1, func() error {
		worst := 0.0
		for _, t := range tasks {
			ratio, err := l.buildRatio(ctx, t)
			if ctx.Err() != nil {
				return ctx.Err()
			} else if err != nil {
				fmt.Printf("  %s: %v\n", t.Name, err)
				ratio = math.Inf(1)
			}
			worst = max(worst, ratio)
		}
		atMost("worst fizz build / (5 x clang -O0 + 2s)", worst, 1)
		return nil
	})
}

func (l Lab) buildRatio(ctx context.Context, t task.Task) (float64, error) {
	start := time.Now()
	// Without its input functions a task cannot be linked, so clang only compiles.
	if _, err := proc.Output(ctx, l.Dir, append([]string{"clang", t.Width(), "-c", "-o", "plain.o"}, t.Source()...)...); err != nil {
		return 0, err
	}
	clang := time.Since(start).Seconds()
	if _, err := l.fizz(1).Build(ctx, t, l.Dir); err != nil {
		return 0, err
	}
	fizz := time.Since(start).Seconds() - clang
	ratio := fizz / (5*clang + 2)
	fmt.Printf("  %.2f of the allowance: fizz %5.2fs, clang %5.2fs  %s\n", ratio, fizz, clang, t.Name)
	return ratio, nil
}
