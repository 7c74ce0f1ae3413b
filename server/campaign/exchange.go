package campaign

import (
	"slices"
	"sync"
)

const (
	// outside is the sender of an input that no job of this campaign kept.
	outside        = -1
	parcelOverhead = 48 // bytes
)

type parcel struct {
	from  int
	input []byte
}

func (p parcel) size() int64 { return int64(len(p.input)) + parcelOverhead }

// exchange passes the inputs that one job keeps to all the others, even to those that start later.
// When it is full, the oldest inputs give way.
type exchange struct {
	mu  sync.Mutex
	log []parcel
	// first is the number of log[0], and next that of the first parcel that each job has not seen.
	first        int
	next         map[int]int
	bytes, limit int64
	// missed counts the inputs from outside that gave way before any job saw them.
	seen, missed int
}

func newExchange(limit int64) *exchange { return &exchange{next: map[int]int{}, limit: limit} }

func (x *exchange) publish(from int, input []byte) { x.add(parcel{from, slices.Clone(input)}) }

// inject gives an input from outside the campaign to every job. The caller must not change it.
func (x *exchange) inject(input []byte) { x.add(parcel{outside, input}) }

func (x *exchange) add(p parcel) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.log, x.bytes = append(x.log, p), x.bytes+p.size()
	for x.bytes > x.limit && len(x.log) > 1 {
		if x.first >= x.seen && x.log[0].from == outside {
			x.missed++
		}
		x.bytes -= x.log[0].size()
		x.log[0] = parcel{}
		x.log, x.first = x.log[1:], x.first+1
	}
}

// collect returns the inputs that the job has not seen. They are shared, so it must not change them.
func (x *exchange) collect(job int) (inputs [][]byte) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, p := range x.log[max(x.next[job]-x.first, 0):] {
		if p.from != job {
			inputs = append(inputs, p.input)
		}
	}
	x.seen = x.first + len(x.log)
	x.next[job] = x.seen
	return inputs
}

// lost counts the inputs from outside that no job will see.
func (x *exchange) lost() int {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.missed
}
