// Package score measures the branch coverage of tests by replaying them on a plain clang -O0
// build. A goal is one outcome of a conditional branch, or one destination of a switch.
package score

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"fizz/bench/harness"
	"fizz/bench/task"
)

// patience is how long raw tests that were cut short are replayed in full without any gain.
// An endless program leaves thousands of them.
const patience = time.Second

// Scorer is the replay build of one task.
type Scorer struct {
	Goals   int
	program string
	library bool
}

// Score is what a suite achieves.
type Score struct {
	// Found has the time at which each covered goal was first covered, in ascending order.
	Found        []float64
	ErrorReached bool
	ErrorSeconds float64
	// Tests counts distinct tests.
	Tests int
}

// New builds the scorer of a task, or finds it in the cache.
func New(ctx context.Context, cache harness.Cache, t task.Task) (Scorer, error) {
	replayer := []string{"clang", t.Width(), "-O0", "-w", "-c", "c/replay.c"}
	version := instrumentVersion + filepath.Ext(t.Path)
	if t.Library {
		replayer, version = append(replayer, "-DLIBRARY"), version+t.Name
	}
	dir, err := cache.Build(ctx, t, harness.Recipe{
		Version: version,
		Prepare: func(dir string) error {
			marked, goals, err := markedIR(ctx, dir, t)
			if err != nil {
				return err
			}
			return errors.Join(
				os.WriteFile(filepath.Join(dir, "task.ll"), marked, 0o644),
				os.WriteFile(filepath.Join(dir, "goals"), []byte(strconv.Itoa(goals)), 0o644))
		},
		Commands: [][]string{
			replayer,
			{"clang", t.Width(), "-O0", "-w", "task.ll", "replay.o", "-Wl,--wrap=main", "-lm", "-o", "replay"},
		},
		Keep: []string{"replay", "goals"},
	})
	if err != nil {
		return Scorer{}, err
	}
	count, err := os.ReadFile(filepath.Join(dir, "goals"))
	if err != nil {
		return Scorer{}, err
	}
	goals, err := strconv.Atoi(string(count))
	return Scorer{Goals: goals, program: filepath.Join(dir, "replay"), library: t.Library}, err
}

// Score replays each test in a process of its own. Text tests and a library's inputs always get
// the full limits. Others get a peer's limits first, and the full ones while that pays.
func (s Scorer) Score(ctx context.Context, tests []Test) (Score, error) {
	r, err := startReplayer(ctx, s)
	if err != nil {
		return Score{}, err
	}
	defer r.close()
	first := earliest(slices.Repeat([]float64{math.Inf(1)}, len(r.slots)))
	tests = distinct(tests)
	var promising, others []Test
	for _, test := range tests {
		brief := !test.Text && !s.library
		if err := r.run(test, brief); err != nil {
			return Score{}, err
		}
		gained := first.add(r.slots, test.Seconds)
		switch {
		case !brief || r.slots[cutShortSlot] == 0:
		case gained:
			promising = append(promising, test)
		default:
			others = append(others, test)
		}
	}
	lastGain := time.Now()
	for _, test := range append(promising, others...) {
		if time.Since(lastGain) > patience {
			break
		}
		if err := r.run(test, false); err != nil {
			return Score{}, err
		}
		if first.add(r.slots, test.Seconds) {
			lastGain = time.Now()
		}
	}
	return first.score(len(tests)), nil
}

func distinct(tests []Test) []Test {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(tests), func(test Test) bool {
		repeated := seen[string(test.Data)]
		seen[string(test.Data)] = true
		return repeated
	})
}

// earliest has for each slot the time of the first test that hit it, or infinity.
type earliest []float64

// add reports whether any of the hits is new.
func (e earliest) add(hits []byte, seconds float64) (gained bool) {
	for slot := errorSlot; slot < len(hits); slot++ {
		if hits[slot] != 0 && seconds < e[slot] {
			gained = gained || never(e[slot])
			e[slot] = seconds
		}
	}
	return gained
}

func (e earliest) score(tests int) Score {
	s := Score{Tests: tests, Found: slices.DeleteFunc(slices.Clone(e[firstGoalSlot:]), never)}
	slices.Sort(s.Found)
	if !never(e[errorSlot]) {
		s.ErrorReached, s.ErrorSeconds = true, e[errorSlot]
	}
	return s
}

func never(seconds float64) bool { return math.IsInf(seconds, 1) }
