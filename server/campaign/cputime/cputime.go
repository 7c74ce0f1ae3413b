// Package cputime measures the CPU time of a process together with all that it started.
package cputime

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/procfs"
)

const (
	interval = 100 * time.Millisecond
	tick     = 10 * time.Millisecond // the unit of times in /proc
)

// ErrSpent is the cause of a context that WithLimit ended.
var ErrSpent = errors.New("the CPU time is spent")

// WithLimit returns a context that ends once this process and its descendants have used limit,
// counted from the start of the process.
func WithLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc, error) {
	if _, err := os.Stat("/proc/thread-self/children"); err != nil {
		return nil, nil, fmt.Errorf("cannot measure CPU time on this system: %w; use --time with --jobs 1", err)
	}
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for m := (meter{pid: os.Getpid()}); m.read() < limit; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
		}
		cancel(ErrSpent)
	}()
	return ctx, func() { cancel(nil) }, nil
}

// meter follows a process and its descendants.
type meter struct {
	pid         int
	last, total time.Duration
}

// read returns their CPU time so far. A process that outlives its parent takes its time out of
// the tree, so the meter adds up only what the tree gains from one call to the next.
func (m *meter) read() time.Duration {
	now := tree(m.pid)
	if now < m.last {
		now = max(now, tree(m.pid)) // a child that is reaped during a reading is missed once
	}
	m.total += max(0, now-m.last)
	m.last = now
	return m.total
}

// tree reads a parent before its children, so that none is counted twice. A process that has
// ended meanwhile counts as nothing.
func tree(pid int) time.Duration {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	stat, _ := process.Stat()
	sum := time.Duration(int(stat.UTime+stat.STime)+stat.CUTime+stat.CSTime) * tick
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			pid, _ := strconv.Atoi(child)
			sum += tree(pid)
		}
	}
	return sum
}
