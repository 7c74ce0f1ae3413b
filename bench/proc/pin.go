package proc

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// Cores returns n of the cores that this process may use. It prefers the last ones, since the
// first serves most interrupts.
func Cores(n int) ([]int, error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return nil, err
	}
	var cores []int
	for core := 0; len(cores) < allowed.Count(); core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	if n < 1 || n > len(cores) {
		return nil, fmt.Errorf("%d cores were asked for, and %d are available", n, len(cores))
	}
	return cores[len(cores)-n:], nil
}

// Pinned runs work on a thread that is bound to the cores. Every process that work starts
// inherits the binding.
func Pinned(cores []int, work func() error) error {
	var set unix.CPUSet
	for _, core := range cores {
		set.Set(core)
	}
	done := make(chan error)
	go func() {
		runtime.LockOSThread() // never unlocked, so that no other goroutine gets the bound thread
		err := unix.SchedSetaffinity(0, &set)
		if err == nil {
			err = work()
		}
		done <- err
	}()
	return <-done
}

// Spread runs the steps in order, each on the first of the cores that is free. After a step has
// failed, it starts no other.
func Spread(cores []int, steps []func() error) error {
	queue := make(chan func() error, len(steps))
	for _, step := range steps {
		queue <- step
	}
	close(queue)
	var failed atomic.Bool
	failures := make([]error, len(cores))
	var workers sync.WaitGroup
	for i, core := range cores {
		workers.Go(func() {
			for step := range queue {
				if failed.Load() {
					return
				}
				if failures[i] = Pinned([]int{core}, step); failures[i] != nil {
					failed.Store(true)
				}
			}
		})
	}
	workers.Wait()
	return errors.Join(failures...)
}
