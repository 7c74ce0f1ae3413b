package executor

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// spareProcessors are for all that does not wait for a target: the status, signals and the network.
const spareProcessors = 2

// waiters counts the goroutines that wait for a target in raw system calls. Each keeps its Go
// processor meanwhile, so without more of them all other work would stand until Go preempts one.
var waiters waiterCount

type waiterCount struct {
	now, most atomic.Int32
	raising   sync.Mutex
}

// enter raises GOMAXPROCS when more wait than ever before. It is never lowered, since each change
// stops the world and an idle processor costs next to nothing.
func (w *waiterCount) enter() {
	now := w.now.Add(1)
	if now > w.most.Load() {
		w.raising.Lock()
		defer w.raising.Unlock()
		w.most.Store(max(now, w.most.Load()))
		needed := int(now) + spareProcessors
		if needed > runtime.GOMAXPROCS(0) {
			runtime.GOMAXPROCS(needed)
		}
	}
}

func (w *waiterCount) leave() { w.now.Add(-1) }
