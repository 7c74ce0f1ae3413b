package solver

import "fizz/server/target/trace"

// bytesPerStep is how much can be copied in the time of a step. It is an estimate: one cache line.
const bytesPerStep = 64

// variant queues a copy of the base input, for the caller to change before it asks for the next.
func (s *search) variant() []byte {
	if s.full() {
		s.drain()
	}
	if s.queued == 0 && s.capacity > 2*max(s.batchBytes(), 2*len(s.base.input)) {
		s.buffers, s.capacity = nil, 0 // each buffer is as large as the longest input that it ever held
	}
	if s.queued == len(s.buffers) {
		s.buffers = append(s.buffers, nil)
	}
	s.setBuffer(s.queued, append(s.buffers[s.queued][:0], s.base.input...))
	s.queued++
	s.queuedBytes += len(s.base.input)
	return s.buffers[s.queued-1]
}

// full reports whether the queued inputs take all the memory of a batch. Two always fit.
func (s *search) full() bool { return s.queued >= 2 && s.queuedBytes >= s.batchBytes() }

// variants counts the variants that were queued since the last flush.
func (s *search) variants() int { return s.drained + s.queued }

func (s *search) setBuffer(i int, input []byte) {
	s.capacity += cap(input) - cap(s.buffers[i])
	s.buffers[i] = input
}

// replaceVariant puts an input, which may have another length, in the place of the last variant.
func (s *search) replaceVariant(input []byte) {
	s.queuedBytes += len(input) - len(s.base.input)
	s.setBuffer(s.queued-1, input)
}

// queueMove queues the base input moved to position p of an axis.
func (s *search) queueMove(ax axis, p uint128) {
	input := ax.move(s.variant(), p)
	// Repeating a loop can add a megabyte. If the run never reads it, only this charge pays for the copy.
	s.charge(max(len(input)-len(s.base.input), 0) / bytesPerStep)
	s.replaceVariant(input)
}

// queueSplice queues the base input with the bytes from..to replaced.
func (s *search) queueSplice(from, to int, with []byte) {
	s.replaceVariant(append(append(s.variant()[:from], with...), s.base.input[to:]...))
}

// probeAt runs one position of an axis.
func (s *search) probeAt(ax axis, p uint128) reading {
	s.queueMove(ax, p)
	return s.flush()[0]
}

// probe runs one input.
func (s *search) probe(input []byte) reading {
	s.queueSplice(0, len(s.base.input), input)
	return s.flush()[0]
}

// flush runs the queued inputs and returns a reading for each, valid until the next variant.
// Once the search is done, the rest are not run and read as not reached.
func (s *search) flush() []reading {
	s.drain()
	s.drained = 0
	return s.readings
}

// drain runs the queued inputs as one batch, which frees their buffers, and adds their readings.
func (s *search) drain() {
	inputs := s.takeQueue()
	s.readings = s.readings[:s.drained]
	for range inputs {
		s.readings = append(s.readings, reading{fork: -1})
	}
	s.measure(0, len(inputs), s.view())
	for i := range inputs {
		if s.reading(i).cut {
			s.measure(i, i+1, view{mode: trace.Focus, site: s.cond.id.Site})
		}
		if !s.reading(i).reached && !s.done() {
			s.lost++
			if s.repairing {
				s.repair(i)
			}
		}
	}
	s.drained = len(s.readings)
}

func (s *search) takeQueue() [][]byte {
	inputs := s.buffers[:s.queued]
	s.queued, s.queuedBytes = 0, 0
	return inputs
}

// reading returns the reading of the i-th buffer.
func (s *search) reading(i int) *reading { return &s.readings[s.drained+i] }

// measure runs the buffers from..to into their readings.
func (s *search) measure(from, to int, v view) {
	if !s.done() {
		s.first = from
		s.run(s.buffers[from:to], v, s)
	}
}

func (s *search) observe(i int, r *trace.Result) bool {
	i += s.first
	x := s.reading(i)
	at := s.cond.find(r.Records)
	if at >= 0 {
		*x = read(r, &r.Records[at], s.cond.want)
		d := x.distance()
		if d < s.bestDistance {
			s.best, s.bestDistance = withPadding(s.best, s.buffers[i], r, &r.Records[at]), d
		}
		return !x.met
	}
	if s.batch.Mode == trace.Trace {
		*x = reading{cut: r.Limit == trace.RecordLimit, fork: s.base.fork(r.Records)}
		if x.fork >= 0 {
			x.forkF = r.Records[x.fork].F
		}
		if s.repairing {
			x.blame, x.blamed = s.base.blame(r.Records, x.fork)
		}
	}
	return true
}

// fork returns the index of the first record that goes the other way than on the path, or -1.
func (p *point) fork(records []trace.Record) int {
	for i := range min(len(records), len(p.path)) {
		if records[i].ID != p.path[i].ID {
			break
		}
		if records[i].Direction != p.path[i].Direction {
			return i
		}
	}
	return -1
}
