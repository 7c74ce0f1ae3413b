package executor

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"fizz/server/target/abi"
	"fizz/server/target/trace"
)

// ErrNewLibrary ends a batch in which the target loaded an instrumented library that Program lacks.
// Target.Reload returns a target that has it, and whose sites have other numbers. Each such
// target has more libraries than the last, so this happens at most abi.MaxLibraries times.
var ErrNewLibrary = errors.New("the target loaded another instrumented library")

// libraries are those that any executor has seen a target load with dlopen.
type libraries struct {
	mu    sync.Mutex
	paths []string
}

func (l *libraries) add(path string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.paths) < abi.MaxLibraries && !slices.Contains(l.paths, path) {
		l.paths = append(l.paths, path)
	}
}

func (l *libraries) list() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.paths)
}

// canAdd checks the target's word that it has loaded a new library.
func (t *Target) canAdd(library string) bool {
	return filepath.IsAbs(library) && len(t.libraries) < abi.MaxLibraries && !slices.Contains(t.libraries, library)
}

// Reload starts the target again, with every library that it has been seen to load.
func (t *Target) Reload(ctx context.Context) (*Target, error) {
	for {
		next := new(*t)
		next.libraries = t.seen.list()
		err := next.describe(ctx)
		if err == nil && next.Program.Needs.Uses(abi.LoadsLibrary) {
			err = next.runEmptyInput(ctx)
		}
		if err == nil {
			return next, nil
		}
		if !errors.Is(err, ErrNewLibrary) {
			return nil, err
		}
	}
}

// runEmptyInput finds the libraries that every run loads, which spares the campaign a restart.
func (t *Target) runEmptyInput(ctx context.Context) error {
	e, err := New(ctx, t, Fork)
	if err != nil {
		return err
	}
	defer e.Close() //nolint:errcheck // nothing is left to lose
	return e.Run(&trace.Batch{
		Inputs: [][]byte{nil}, Mode: trace.Screen,
		Limits: trace.Limits{Bytes: 4096, Steps: 100_000_000, Time: time.Second, Memory: 1 << 30},
	}, func(int, *trace.Result) bool { return true })
}
