package solver

import (
	"math"

	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// maxDepth bounds the nesting of searches: a repair within a repair within a flip.
	maxDepth = 3
	// longPath is the trace length from which recording only the condition's site pays.
	longPath = 8192
	// A probe may record more than the base's path: one part in spareRecordShare, and spareRecords.
	spareRecordShare = 4
	spareRecords     = 32
)

// search works on one condition: the goal's, or an earlier one that must be flipped or repaired.
// Techniques queue variants of the base input, flush them, and advance the base to the closest.
type search struct {
	*attempt
	depth int
	cond  condition
	// focus says that runs record the condition's site alone, so that the path is unknown.
	focus bool
	base  point
	// pinned marks the input bytes that must stay as they are.
	pinned []bool

	// axes are the ways to change the input that are known to move the operands.
	axes []axis
	// guards are the fields whose change keeps a run from reaching the condition.
	guards []field
	// repairing makes flush repair the probes that lose the condition, along repairAxes if set.
	repairing  bool
	repairAxes []axis
	// lost counts the probes that did not reach the condition.
	lost int

	best         []byte
	bestDistance float64

	// The first `queued` buffers wait to be run, and take queuedBytes. All of them take capacity.
	buffers               [][]byte
	queued                int
	queuedBytes, capacity int
	// readings has an element for each variant that was run since the last flush. The first `drained`
	// belong to earlier batches than the one in buffers.
	readings []reading
	drained  int
	// first is the index in buffers of the running batch's first input.
	first  int
	loader loader
}

// point is an input that reaches the condition, and its run up to there.
type point struct {
	reading
	input  []byte
	values trace.Layout   // those read before the condition
	typed  []trace.Value  // the memory of values, unless they are plain bytes
	path   []trace.Record // ends with the condition's record
	// buffers are the operands of a comparison of buffers.
	buffers [2][]byte
	// repeats says that the run evaluates the instruction more than once.
	repeats bool
	// outcomes holds the directions that each instruction took on the path. It is filled on demand.
	outcomes map[trace.ID]uint8
}

// search returns the search of a depth, empty but for its buffers.
func (a *attempt) search(depth int) *search {
	s := &a.searches[depth]
	*s = search{
		attempt: a, depth: depth, base: s.base, pinned: s.pinned[:0], best: s.best,
		bestDistance: math.Inf(1), buffers: s.buffers, capacity: s.capacity, readings: s.readings,
	}
	return s
}

// nested starts a search for another condition from input, or returns nil if it is not reached.
func (s *search) nested(c condition, input []byte, focus bool) *search {
	if s.depth == maxDepth || !s.roomForDepth(s.depth+1, len(input)) {
		return nil
	}
	inner := s.search(s.depth + 1)
	inner.cond, inner.focus = c, focus
	inner.pinned = append(inner.pinned, s.pinned...)
	if !inner.load(input, view{}, false) {
		return nil
	}
	return inner
}

// met reports whether s.best gives the condition its outcome.
func (s *search) met() bool { return s.bestDistance < 0 }

func (s *search) done() bool { return s.met() || s.over() }

// anchor bases the search on input, and aims it at the evaluation that is closest to the goal there.
func (s *search) anchor(input []byte) bool {
	s.focus = false
	if s.load(input, view{}, true) && len(s.base.path) < longPath && !s.loader.cutShort {
		return true
	}
	s.focus, s.cond.id.Site = true, s.goal.Site
	return s.load(input, view{}, true)
}

// rebase moves the search to input, closer or not, provided that it reaches the condition.
func (s *search) rebase(input []byte) bool {
	return s.load(input, s.view(), false) || s.loader.cutShort && s.load(input, view{}, false)
}

// advance moves the search to the closest input seen, and reports whether that is progress. On a
// noisy target the base may move without any.
func (s *search) advance() bool {
	before := s.base.distance()
	if s.done() || s.bestDistance >= before {
		return false
	}
	if !s.rebase(s.best) && !s.over() {
		s.bestDistance = before
	}
	return s.base.distance() < before
}

// view records a little more than the base's path, since a probe's may be longer.
func (s *search) view() view {
	v := view{}
	if s.focus {
		v = view{mode: trace.Focus, site: s.cond.id.Site}
	}
	if s.cond.nth != closest {
		v.records = len(s.base.path) + len(s.base.path)/spareRecordShare + spareRecords
	}
	return v
}

func (s *search) load(input []byte, v view, aim bool) bool {
	if s.focus {
		v.mode, v.site = trace.Focus, s.cond.id.Site
	}
	s.loader = loader{search: s, inputs: [1][]byte{input}, aim: aim}
	s.run(s.loader.inputs[:], v, &s.loader)
	return s.loader.loaded
}

// loader makes a run the base of a search.
type loader struct {
	search *search
	inputs [1][]byte
	aim    bool
	loaded bool
	// cutShort says that a longer trace could have shown the condition, or a closer evaluation of it.
	cutShort bool
}

func (l *loader) observe(_ int, r *trace.Result) bool {
	s, p := l.search, &l.search.base
	var i int
	if l.aim {
		i = s.closestToGoal(r.Records)
	} else {
		i = s.cond.find(r.Records)
	}
	if l.aim && i >= 0 {
		s.cond = conditionAt(r.Records, i, s.goal.Direction)
	}
	l.cutShort = r.Limit == trace.RecordLimit && (i < 0 || s.counting || i > len(r.Records)/2 && s.cond.nth > 0)
	if i < 0 {
		return true
	}
	rec := &r.Records[i]
	p.reading = read(r, rec, s.cond.want)
	p.input = withPadding(p.input, l.inputs[0], r, rec)
	p.path = append(p.path[:0], r.Records[:i+1]...)
	p.repeats = condition{id: rec.ID, nth: 1}.find(r.Records) >= 0
	clear(p.outcomes)
	left, right := wide(r, rec)
	p.buffers = [2][]byte{append(p.buffers[0][:0], left...), append(p.buffers[1][:0], right...)}
	p.setValues(r.Values, min(int(rec.NBytes), len(p.input)), s.options.Untyped)
	s.best, s.bestDistance = append(s.best[:0], p.input...), p.distance()
	l.loaded = true
	return true
}

// setValues takes those of a run's values that lie within the first bytes of the input.
func (p *point) setValues(values []trace.Value, bytes int, untyped bool) {
	if untyped {
		p.values = trace.LayoutOf(p.input[:bytes], nil)
		return
	}
	count, end := 0, 0
	for _, v := range values {
		if v.Type >= trace.TypeCount || int(v.Offset) != end || v.End() > bytes {
			break
		}
		count, end = count+1, v.End()
	}
	p.typed = append(p.typed[:0], values[:count]...)
	p.values = trace.LayoutOf(p.input[:end], p.typed)
}

// free reports whether a field lies in the base input and may be changed.
func (s *search) free(f field) bool {
	for i := f.offset; i < min(f.end(), len(s.pinned)); i++ {
		if s.pinned[i] {
			return false
		}
	}
	return f.end() <= len(s.base.input)
}
