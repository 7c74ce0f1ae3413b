package executor

import (
	"sync"
	"sync/atomic"
	"time"
)

// lessons are what runs have shown of how a target must be started.
type lessons struct {
	// startsThreads says that its start leaves threads, which a fork would not copy.
	startsThreads bool
	// distrustsCuts says that a run has ended badly only after another was cut short.
	distrustsCuts bool
	// distrustsSkips says that a run has ended badly only when its waits were skipped.
	distrustsSkips bool
	// bindsLazily says that it does not start if the loader must resolve all its symbols.
	bindsLazily bool
	// primers are inputs on which a harness sets itself up, which takes primingTime.
	primers     [][]byte
	primingTime time.Duration
}

// primersFor leaves a judge as fresh as can be afforded.
func (l *lessons) primersFor(kind Kind) [][]byte {
	if kind == Spawn || kind == Judge && l.primingTime == 0 {
		return nil
	}
	return l.primers
}

// learned holds a target's lessons for all its executors. Each starts anew when they have changed.
type learned struct {
	mu      sync.Mutex
	lessons lessons
	version atomic.Uint32
}

func (l *learned) get() (lessons, uint32) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lessons, l.version.Load()
}

func (l *learned) change(edit func(*lessons)) {
	l.mu.Lock()
	defer l.mu.Unlock()
	edit(&l.lessons)
	l.version.Add(1)
}

// DistrustCuts has every run that ends early take its process with it, from now on.
func (t *Target) DistrustCuts() {
	if !t.distrustsCuts() {
		t.learned.change(func(l *lessons) { l.distrustsCuts = true })
	}
}

func (t *Target) distrustsCuts() bool {
	now, _ := t.learned.get()
	return now.distrustsCuts
}

// Primers returns the inputs that a search's process runs before its first, and the time that they take.
func (t *Target) Primers() ([][]byte, time.Duration) {
	l, _ := t.learned.get()
	return l.primers, l.primingTime
}
