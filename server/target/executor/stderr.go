package executor

import (
	"fmt"
	"slices"
	"sync"
)

// keptStderr is how much is kept of each end of standard error. A report comes last.
const keptStderr = 32 << 10

// endsWriter keeps the start and the end of what is written to it.
type endsWriter struct {
	mu         sync.Mutex
	head, tail []byte
	written    int64
}

func (w *endsWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.written += int64(len(p))
	n := min(len(p), keptStderr-len(w.head))
	w.head, w.tail = append(w.head, p[:n]...), append(w.tail, p[n:]...)
	w.tail = w.tail[max(0, len(w.tail)-keptStderr):]
	return len(p), nil
}

func (w *endsWriter) bytes() []byte {
	w.mu.Lock()
	defer w.mu.Unlock()
	var gap []byte
	lost := w.written - int64(len(w.head)+len(w.tail))
	if lost > 0 {
		gap = fmt.Appendf(nil, "\n[%d bytes left out]\n", lost)
	}
	return slices.Concat(w.head, gap, w.tail)
}
