package suite

import (
	"bytes"
	"errors"

	"fizz/server/target/trace"
)

const (
	widestValue = 16
	// maxWork bounds the values of one test times the runs that converting it takes.
	maxWork = 1 << 28
	// maxPredictions bounds what a Converter remembers.
	maxPredictions = 1 << 16
)

// ErrUnpredictable is the error of a test that would take too many runs to convert.
var ErrUnpredictable = errors.New("the types of its values are too hard to find; give each <input> its type")

// Converter turns tests into a program's input. Only the program knows the type of each value that it
// reads. So the Converter guesses the types, runs the program, and guesses again from the first value
// that the program read as another type. It learns which read follows which, so even a long loop costs
// only a few runs.
type Converter struct {
	Runner trace.Runner
	Limits trace.Limits

	next map[situation]read
}

// read is a call that reads input. The zero value stands for the program's start.
type read struct {
	origin uint32
	kind   trace.Type
}

// situation is what a read is predicted from: the read before, perhaps its value, and the test's hint.
type situation struct {
	after   read
	byValue bool
	value   uint64
	hint    trace.Type
}

// situations returns the two situations of the i-th literal: first with the value before it, then without.
func situations(literals []Literal, i int, after read) [2]situation {
	general := situation{after: after, hint: literals[i].guess()}
	exact := general
	if i > 0 {
		exact.byValue, exact.value = true, literals[i-1].low
	}
	return [2]situation{exact, general}
}

// Input returns the bytes that answer the program's n-th read with the n-th literal. Literals that
// it does not read are left out, unless a limit ended the run.
func (c *Converter) Input(literals []Literal) ([]byte, error) {
	if len(literals) == 0 {
		return []byte{}, nil
	}
	if c.next == nil || len(c.next) >= maxPredictions {
		c.next = map[situation]read{}
	}
	var values []trace.Value // what the last run read; values[:sure] are known to have the right types
	for sure, work := 0, 0; work <= maxWork; work += len(literals) {
		input := c.encode(literals, values, sure)
		right, limited := 0, false
		err := c.Runner.Run(&trace.Batch{
			Inputs: [][]byte{input}, Limits: c.Limits, Mode: trace.Screen, AllHits: true,
			MaxPadding: widestValue, Analysis: "import",
		}, func(_ int, r *trace.Result) bool {
			values = append(values[:0], r.Values[:min(len(r.Values), len(literals))]...)
			right = agreeing(literals, values, r.Input, len(input))
			limited = r.Ending == trace.Timeout || r.Ending == trace.Violation
			return true
		})
		switch {
		case err != nil:
			return nil, err
		case len(values) > 0 && values[0].Type == trace.Untyped:
			return input, nil // the target died without a report
		case right < len(values) && right < sure:
			return input, nil // the program does not repeat itself
		}
		known := min(right+1, len(values))
		c.learn(literals, values[:known], max(sure-1, 0))
		if right < len(values) {
			sure = known
			continue
		}
		if limited && right < len(literals) {
			return input, nil
		}
		if right == 0 {
			return []byte{}, nil
		}
		return input[:values[right-1].End()], nil
	}
	return nil, ErrUnpredictable
}

// agreeing counts the leading values that lie within size bytes and that the program read exactly as
// their literals state them.
func agreeing(literals []Literal, values []trace.Value, input []byte, size int) int {
	var buffer [widestValue]byte
	for i, v := range values {
		if v.End() > size || !bytes.Equal(input[v.Offset:v.End()], literals[i].Append(buffer[:0], v.Type)) {
			return i
		}
	}
	return len(values)
}

func (c *Converter) learn(literals []Literal, values []trace.Value, from int) {
	for i := from; i < len(values); i++ {
		var after read
		if i > 0 {
			after = read{values[i-1].Origin, values[i-1].Type}
		}
		this := read{values[i].Origin, values[i].Type}
		both := situations(literals, i, after)
		exact, general := both[0], both[1]
		usual, hasGeneral := c.next[general]
		_, hasExact := c.next[exact]
		// The previous value is remembered only where it decides which read follows.
		if !hasGeneral {
			c.next[general] = this
		} else if hasExact || usual != this {
			c.next[exact] = this
		}
	}
}

// encode returns the input for the literals. It uses the types of values[:sure], and predicts the others.
func (c *Converter) encode(literals []Literal, values []trace.Value, sure int) []byte {
	var input []byte
	var last read
	for i, l := range literals {
		this, ok := read{}, false
		for _, s := range situations(literals, i, last) {
			if !ok && i >= sure {
				this, ok = c.next[s]
			}
		}
		switch {
		case ok:
		case i < sure || i < len(values) && l.Claimed == trace.Untyped:
			this = read{values[i].Origin, values[i].Type}
		default:
			this = read{kind: l.guess()}
		}
		input, last = l.Append(input, this.kind), this
	}
	return input
}
