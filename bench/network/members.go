package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sync"
	"syscall"
	"time"

	"fizz/bench/proc"
	"fizz/server/results/output"
)

// members compares two members, on a core each, with one campaign on one core. The coverage to
// reach is the most that one campaign reaches with every seed.
func (l *lab) members(ctx context.Context) error {
	cores, err := proc.Cores(2)
	if err != nil {
		return err
	}
	tasks, err := l.buildTasks(ctx)
	if err != nil {
		return err
	}
	fmt.Println("| task | branches | one, s | two, s | ratio |\n| --- | ---: | ---: | ---: | ---: |")
	var allOne, allTwo, logs float64
	for _, task := range tasks {
		alone, err := l.alone(ctx, task, cores)
		if err != nil {
			return err
		}
		goal := math.MaxInt
		for _, s := range alone {
			goal = min(goal, s.Coverage.BranchesCovered)
		}
		var one, two float64
		for seed, s := range alone {
			together, err := l.together(ctx, task, seed, goal, cores)
			if err != nil {
				return err
			}
			one, two = one+secondsTo(s, goal)/float64(l.seeds), two+together/float64(l.seeds)
		}
		fmt.Printf("| %s | %d | %.2f | %.2f | %.2f |\n", task, goal, one, two, one/two)
		allOne, allTwo, logs = allOne+one, allTwo+two, logs+math.Log(one/two)
	}
	fmt.Printf("\ngeometric mean of the ratios: %.2f\n", math.Exp(logs/float64(len(tasks))))
	verdict("time of one member to two, over all tasks", allOne/allTwo, 1.5)
	return nil
}

// secondsTo is when a campaign was first known to cover this many branches, or else its length.
// The timeline has only a point a second, but the time of the last gain is exact.
func secondsTo(s *output.Summary, branches int) float64 {
	for _, point := range s.Timeline {
		if point.BranchesCovered >= branches {
			return min(point.Seconds, s.LastGain)
		}
	}
	return s.Seconds
}

// onCores runs one piece of work on each core at once.
func onCores(cores []int, work func(i int) error) error {
	errs := make([]error, len(cores))
	var all sync.WaitGroup
	for i := range cores {
		all.Go(func() { errs[i] = proc.Pinned(cores[i:i+1], func() error { return work(i) }) })
	}
	all.Wait()
	return errors.Join(errs...)
}

// alone keeps both cores busy, as two members do.
func (l *lab) alone(ctx context.Context, task string, cores []int) ([]*output.Summary, error) {
	summaries := make([]*output.Summary, l.seeds)
	return summaries, onCores(cores, func(i int) (err error) {
		for seed := i; seed < l.seeds && err == nil; seed += len(cores) {
			folder := fmt.Sprintf("%s-alone-%d", task, seed)
			if err = l.start(ctx, l.fizz, "fuzz %s -o %s --jobs 1 --seed %d --time %v", task, folder, seed, l.time).wait(); err == nil {
				summaries[seed], err = l.summary(folder)
			}
		}
		return err
	})
}

// together returns when the first of two members had the goal. That one's core also runs the server.
func (l *lab) together(ctx context.Context, task string, seed, goal int, cores []int) (float64, error) {
	address, err := freeAddress()
	if err != nil {
		return 0, err
	}
	folder := func(i int) string { return fmt.Sprintf("%s-member-%d-%d", task, seed, i) }
	// Pairs get longer than one campaign had, so that a slow pair is measured and not cut off.
	waiting, reached := context.WithTimeout(ctx, 2*l.time)
	defer reached()
	err = onCores(cores, func(i int) error {
		p := l.start(ctx, l.fizz, "fuzz %s -o %s --jobs 1 --seed %d --time 0 %s %s",
			task, folder(i), seed, []string{"--listen", "--connect"}[i], address)
		for pause(waiting, 250*time.Millisecond) {
			s, err := l.summary(folder(i))
			if i == 0 && err == nil && s.Coverage.BranchesCovered >= goal {
				reached()
			}
		}
		return p.stop(syscall.SIGINT)
	})
	if err != nil {
		return 0, err
	}
	s, err := l.summary(folder(0))
	if err != nil {
		return 0, err
	}
	return secondsTo(s, goal), nil
}
