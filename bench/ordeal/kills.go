package ordeal

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/task"
)

// A campaign starts anew after this many kills, since only a young one still has findings to shrink.
const killsPerCampaign = 10

// subject is a program with known bugs.
type subject struct {
	task.Task
	target, judge string
	scorer        score.Scorer
}

// tally shows that the kills hit campaigns that had something to lose.
type tally struct {
	grew, bugs int
}

// Kills stops fizz n times at random moments, resumes it, and checks its folder each time.
func (o *Ordeal) Kills(ctx context.Context, n int) error {
	subjects, err := o.subjects(ctx)
	if err != nil {
		return err
	}
	var t tally
	campaigns := 0
	for ; campaigns*killsPerCampaign < n; campaigns++ {
		kills := min(killsPerCampaign, n-campaigns*killsPerCampaign)
		if err := o.killCampaign(ctx, subjects[campaigns%len(subjects)], campaigns, kills, &t); err != nil {
			return err
		}
	}
	o.say("%d kills in %d campaigns: coverage grew in %d of the runs, and %d findings were kept", n, campaigns, t.grew, t.bugs)
	return nil
}

func (o *Ordeal) subjects(ctx context.Context) ([]subject, error) {
	cache, err := o.fresh("cache") // its key does not cover maze.h
	if err != nil {
		return nil, err
	}
	judge := filepath.Join(o.Dir, "judge")
	if _, err := proc.Output(ctx, o.Dir, "clang", "-w", o.source("maze_alone.c"), "-o", judge); err != nil {
		return nil, err
	}
	var subjects []subject
	for _, name := range []string{"maze_nondet", "maze"} {
		s := subject{Task: task.Task{Name: name, Path: o.source(name + ".c"), Library: name == "maze"}, judge: judge}
		if s.target, err = o.build(ctx, name, name+".c"); err != nil {
			return nil, err
		}
		if s.scorer, err = score.New(ctx, harness.Cache(cache), s.Task); err != nil {
			return nil, err
		}
		subjects = append(subjects, s)
	}
	return subjects, nil
}

// killCampaign ends with a run that is left alone, to show that the last kill was survived too.
func (o *Ordeal) killCampaign(ctx context.Context, s subject, number, kills int, t *tally) error {
	dir, err := o.fresh("kills", fmt.Sprint(number))
	if err != nil {
		return err
	}
	out, earlier := filepath.Join(dir, "out"), &results{}
	for i := range kills + 1 {
		r := run{dir: dir, args: []string{s.target, "--resume", "--seed", fmt.Sprint(o.Random.Uint32()), "--jobs", fmt.Sprint(1 + number/2%2)}}
		what := "left alone"
		if i < kills {
			what, r.disturb = o.drawKill(out)
		} else {
			r.args = append(r.args, "--time", "500ms")
		}
		state, faults, err := o.execute(ctx, r)
		if err != nil {
			return err
		}
		now := readWhole(out)
		now.judgeFindings(ctx, out, s.judge)
		if err := now.replay(ctx, out, s); err != nil {
			return err
		}
		now.keeps(earlier)
		if finished(state) && slices.Contains(names(out), ".fizz-tmp") {
			now.blame("left .fizz-tmp")
		}
		o.blame(fmt.Sprintf("%s, run %d, %s", dir, i+1, what), append(faults, now.faults...))
		if now.covered > earlier.covered {
			t.grew++
		}
		earlier = now
	}
	t.bugs += len(earlier.bugs)
	return nil
}

// drawKill chooses a moment and a signal.
func (o *Ordeal) drawKill(out string) (string, func(*os.Process) bool) {
	starting := o.between(time.Millisecond, 60*time.Millisecond)
	searching := o.between(40*time.Millisecond, 800*time.Millisecond)
	moment := o.between(100*time.Microsecond, 40*time.Millisecond)
	polite := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}[o.Random.IntN(2)]
	signal := syscall.SIGKILL
	if o.Random.IntN(4) == 0 {
		signal = polite
	}
	var when string
	var wait func(*os.Process)
	switch o.Random.IntN(4) {
	case 0:
		when, wait = fmt.Sprint(starting, " into start-up"), func(*os.Process) { time.Sleep(starting) }
	case 1:
		when, wait = fmt.Sprint(searching, " into the search"), func(*os.Process) { time.Sleep(searching) }
	case 2:
		when, wait = fmt.Sprint(moment/4, " after a new finding"), func(*os.Process) {
			awaitEntry(filepath.Join(out, "findings"), searching)
			time.Sleep(moment / 4)
		}
	default:
		signal = syscall.SIGKILL
		when, wait = fmt.Sprint(moment, " into minimising"), func(p *os.Process) {
			time.Sleep(searching)
			_ = p.Signal(polite) // a process that has ended is judged by its status
			time.Sleep(moment)
		}
	}
	return fmt.Sprint(signal, " ", when), func(p *os.Process) bool {
		wait(p)
		return p.Signal(signal) == nil
	}
}

// between draws a duration whose logarithm is uniform, so that short phases are hit too.
func (o *Ordeal) between(least, most time.Duration) time.Duration {
	return time.Duration(float64(least) * math.Pow(float64(most)/float64(least), o.Random.Float64())).Round(10 * time.Microsecond)
}

// awaitEntry returns when dir gets another entry, or after limit.
func awaitEntry(dir string, limit time.Duration) {
	before := len(names(dir))
	for start := time.Now(); time.Since(start) < limit && len(names(dir)) == before; {
		time.Sleep(500 * time.Microsecond)
	}
}
