package scale

import (
	"context"
	"fmt"

	"fizz/bench/task"
	"fizz/bench/tool"
)

const smallProgramSites = 40

// baseline writes the small program, and runs one job of fizz on it.
func (l Lab) baseline(ctx context.Context) (task.Task, tool.Outcome, error) {
	t, err := l.write("small", branchingProgram(smallProgramSites))
	if err != nil {
		return t, tool.Outcome{}, err
	}
	o, err := l.fuzz(ctx, l.fizz(1), t, 1)
	return t, o, err
}

// Rate compares fizz on one core with AFL++'s fork server, on a small program.
func (l Lab) Rate(ctx context.Context) error {
	t, fizz, err := l.baseline(ctx)
	if err != nil {
		return err
	}
	afl, err := l.fuzz(ctx, tool.AFL{Cache: l.Cache}, t, 1)
	if err != nil {
		return err
	}
	atLeast("rate of fizz / rate of AFL++", fizz.Rate()/afl.Rate(), 100)
	return nil
}

// Jobs compares two jobs on two cores with one job on one.
func (l Lab) Jobs(ctx context.Context) error {
	t, one, err := l.baseline(ctx)
	if err != nil {
		return err
	}
	two, err := l.fuzz(ctx, l.fizz(2), t, 2)
	if err != nil {
		return err
	}
	atLeast("executions of two jobs / of one", float64(two.Executions)/float64(one.Executions), 1.7)
	return nil
}

// Growth compares the cost of a run on programs that differ tenfold in input, and in sites.
func (l Lab) Growth(ctx context.Context) error {
	if err := l.tenfold(ctx, "input", readingProgram, 200); err != nil {
		return err
	}
	return l.tenfold(ctx, "sites", branchingProgram, 200)
}

// tenfold takes two steps, since one may cross a threshold: a cache, or the size up to which fizz
// optimises a program.
func (l Lab) tenfold(ctx context.Context, what string, program func(int) string, size int) error {
	var last, lastAlone float64
	for _, n := range []int{size, 10 * size, 100 * size} {
		t, err := l.write(fmt.Sprint(what, n), program(n))
		if err != nil {
			return err
		}
		o, err := l.fuzz(ctx, l.fizz(1), t, 1)
		if err != nil {
			return err
		}
		alone, err := l.rateAlone(ctx, t)
		if err != nil {
			return err
		}
		if n > size {
			atMost(fmt.Sprintf("cost of a run with ten times the %s, %d against %d", what, n, n/10), last/o.Rate(), 10)
			fmt.Printf("  the same ratio for the program alone, at -O0: %.2f\n", lastAlone/alone)
		}
		last, lastAlone = o.Rate(), alone
	}
	return nil
}
