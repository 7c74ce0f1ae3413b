// Package hints finds the operands of a run's comparisons in its untyped input, and proposes the
// edits that would flip them. One trace yields edits for every condition on the path, and tells
// each field's place, width and byte order. The idea is that of REDQUEEN and of syzkaller's hints.
package hints

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"strconv"

	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A comparison in a loop gives hints from its first and from its last evaluations, this many each.
	evaluations = 4
	// If an operand is found at more than maxPlaces, only the last ones are edited.
	maxPlaces = 6
	// The evaluations of comparisons are counted in a hash table with 2^counterBits entries.
	counterBits = 14
	// If a compared text is not in the input as a whole, its first shortestPrefix bytes may be.
	shortestPrefix = 2
)

// Finder finds edits. It reuses its memory, and the zero value is ready.
type Finder struct {
	// Longest bounds the edits that change the input's length to that of an operand.
	Longest int
	// MaxIndexed, unless 0, bounds the bytes in which operands are looked for. In a longer input, they
	// are looked for only at the start and at the end.
	MaxIndexed int
	// Sites, unless nil, tell which operands are constants. Those are not looked for in the input.
	Sites []program.Site

	input []byte
	// places lists, for each byte value, the offsets at which the input has it. index holds all the lists.
	places   [256][]int32
	index    []int32
	counts   [1 << counterBits]uint8
	proposed KeySet
	taken    []bool
	records  []Record
	edits    []Edit
	text     []byte
	zeros    []byte
	record   *Record
}

// Edits returns the edits for a traced run, valid until the next call.
func (f *Finder) Edits(r *trace.Result) []Edit {
	f.reset(r.Input)
	f.taken = append(f.taken[:0], make([]bool, len(r.Records))...)
	for _, backward := range []bool{true, false} {
		clear(f.counts[:])
		for i := range r.Records {
			if backward {
				i = len(r.Records) - 1 - i
			}
			rec := &r.Records[i]
			count := &f.counts[hashID(rec.ID)>>(64-counterBits)]
			// The forward pass skips what the backward pass has taken.
			if *count < evaluations && rec.Operands != trace.NoOperands && !f.taken[i] {
				*count++
				f.taken[i] = true
				f.records = append(f.records, Record{*rec, i})
			}
		}
	}
	for i := range f.records {
		f.record = &f.records[i]
		f.flip(r)
	}
	return f.edits
}

func (f *Finder) reset(input []byte) {
	f.proposed.Clear()
	f.input, f.records, f.edits, f.text = input, f.records[:0], f.edits[:0], f.text[:0]
	f.findPlaces()
}

func (f *Finder) findPlaces() {
	head, tailStart := f.input, len(f.input)
	if f.MaxIndexed > 0 && len(f.input) > f.MaxIndexed {
		head, tailStart = f.input[:f.MaxIndexed/2], len(f.input)-f.MaxIndexed/2
	}
	tail := f.input[tailStart:]
	var counts [256]int
	for _, part := range [...][]byte{head, tail} {
		for _, b := range part {
			counts[b]++
		}
	}
	f.index = slices.Grow(f.index[:0], len(head)+len(tail))
	start := 0
	for b, count := range counts {
		f.places[b] = f.index[start : start : start+count]
		start += count
	}
	for at, b := range head {
		f.places[b] = append(f.places[b], int32(at))
	}
	for at, b := range tail {
		f.places[b] = append(f.places[b], int32(tailStart+at))
	}
}

// flip proposes the edits for the current record.
func (f *Finder) flip(r *trace.Result) {
	rec := f.record
	step := uint64(rec.wanted().Steps()[0])
	leftVaries, rightVaries := true, true
	if f.Sites != nil {
		site := &f.Sites[rec.Site]
		leftVaries, rightVaries = !site.LeftConstant, !site.RightConstant
	}
	switch rec.Operands {
	case trace.Buffers, trace.WideSigned, trace.WideUnsigned:
		left, right := r.Wide(&rec.Record)
		if leftVaries {
			f.replaceText(left, right)
		}
		if rightVaries {
			f.replaceText(right, left)
		}
	case trace.Signed, trace.Unsigned:
		found := leftVaries && f.replaceInteger(rec.Left, rec.Right+step)
		found = rightVaries && f.replaceInteger(rec.Right, rec.Left-step) || found
		if !found && leftVaries {
			f.shift(rec.Left, rec.Right+step)
		}
		if !found && rightVaries {
			f.shift(rec.Right, rec.Left-step)
		}
		if !found && !rec.Predicate.Equality() {
			f.fit(int64(rec.Left - rec.Right - step))
		}
	case trace.Single:
		x := math.Float32frombits(uint32(rec.Right))
		if step != 0 {
			x = math.Nextafter32(x, float32(math.Inf(int(step))))
		}
		f.replaceField(rec.Left, uint64(math.Float32bits(x)), 4)
	case trace.Double:
		x := math.Float64frombits(rec.Right)
		if step != 0 {
			x = math.Nextafter(x, math.Inf(int(step)))
		}
		f.replaceField(rec.Left, math.Float64bits(x), 8)
	default:
	}
}

// replaceInteger looks for the operand `own` as a binary field, as decimal text and as the input's
// length, and proposes `wanted` in its place. It reports whether it found a binary field.
func (f *Finder) replaceInteger(own, wanted uint64) (found bool) {
	if own == wanted {
		return false
	}
	// A wider field has the same low bytes, so the narrowest that holds both numbers is enough.
	for _, size := range []int{1, 2, 3, 4, 8} {
		if trace.Fits(own, 8*size) && trace.Fits(wanted, 8*size) {
			found = f.replaceField(own, wanted, size)
			if found || size == 1 || size == 8 {
				break
			}
		}
	}
	var old, with [20]byte
	var room [maxPlaces]int
	text := strconv.AppendInt(old[:0], int64(own), 10)
	if len(text) > 1 || wanted > 0xff {
		for _, at := range f.find(text, room[:0]) {
			f.add(Edit{At: at, Size: len(text), With: strconv.AppendInt(with[:0], int64(wanted), 10)})
		}
	}
	if own == uint64(len(f.input)) {
		f.resize(wanted)
	}
	return found
}

func (f *Finder) replaceField(own, wanted uint64, size int) (found bool) {
	var old, with [8]byte
	binary.LittleEndian.PutUint64(old[:], own)
	binary.LittleEndian.PutUint64(with[:], wanted)
	found = f.replace(old[:size], with[:size])
	if size == 1 {
		return found
	}
	slices.Reverse(old[:size])
	slices.Reverse(with[:size])
	return f.replace(old[:size], with[:size]) || found
}

// resize proposes to give the input another length.
func (f *Finder) resize(length uint64) {
	n := len(f.input)
	if length < uint64(n) {
		f.add(Edit{At: int(length), Size: n - int(length), Relative: true})
	} else if length <= uint64(f.Longest) {
		// Each of thousands of records may ask for another length, so they share their zeros.
		if len(f.zeros) < f.Longest {
			f.zeros = make([]byte, f.Longest)
		}
		e := (Edit{At: n, With: f.zeros[:int(length)-n], Record: f.record, Relative: true})
		if f.propose(&e) {
			f.edits = append(f.edits, e)
		}
	}
}

// replaceText finds the buffer `own` in the input. It proposes both to overwrite the bytes there with
// `other`, and to replace them by it, which may change the length.
func (f *Finder) replaceText(own, other []byte) {
	if f.record.wanted() != trace.Level {
		return
	}
	text, word := bytes.TrimRight(own, "\x00"), bytes.TrimRight(other, "\x00")
	// A string may have been read past the field that it is in, or may be one line of many.
	for _, size := range []int{len(text), min(len(text), len(word)), min(len(text), shortestPrefix)} {
		if size > 0 && f.replace(text[:size], word) {
			for _, at := range f.find(text[:size], nil) {
				f.add(Edit{At: at, Size: len(other), With: other})
				// What ended the old text may have been a limit on its length.
				f.add(Edit{At: at, Size: size, With: append(slices.Clip(word), ' ')})
			}
			return
		}
	}
	if len(text) == 0 {
		f.add(Edit{At: len(f.input), With: word})
	}
}

// find appends the last few offsets at which the input has the bytes.
func (f *Finder) find(old []byte, found []int) []int {
	if len(old) == 1 { // as for most operands
		places := f.places[old[0]]
		for _, place := range slices.Backward(places[max(len(places)-maxPlaces, 0):]) {
			found = append(found, int(place))
		}
		return found
	}
	rarest := 0
	for i, b := range old {
		if len(f.places[b]) < len(f.places[old[rarest]]) {
			rarest = i
		}
	}
	for _, place := range slices.Backward(f.places[old[rarest]]) {
		at := int(place) - rarest
		if at >= 0 && f.input[at] == old[0] && bytes.HasPrefix(f.input[at:], old) {
			found = append(found, at)
			if len(found) == maxPlaces {
				break
			}
		}
	}
	return found
}

func (f *Finder) replace(old, with []byte) bool {
	var room [maxPlaces]int
	places := f.find(old, room[:0])
	matches := f.record.Operands == trace.Buffers || f.record.wanted() == trace.Level
	for _, at := range places {
		f.add(Edit{At: at, Size: len(old), With: with, Sure: len(places) == 1, Word: matches})
	}
	return len(places) > 0
}

// propose reports whether an edit is new.
func (f *Finder) propose(e *Edit) bool {
	key := e.Key()
	if e.Word { // the same byte may begin another word for each comparison
		key += hashID(f.record.ID)
	}
	return f.proposed.Add(key)
}

// add keeps a copy of an edit that is new. It copies each field, so that e.With can be on the stack.
func (f *Finder) add(e Edit) {
	if !f.propose(&e) {
		return
	}
	f.text = append(f.text, e.With...)
	f.edits = append(f.edits, Edit{
		At: e.At, Size: e.Size, With: f.text[len(f.text)-len(e.With):], Record: f.record, Sure: e.Sure, Word: e.Word,
		Relative: e.Relative,
	})
}
