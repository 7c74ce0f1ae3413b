package testfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// These keep a test to a screen.
const (
	// mostChecks are made of one result, argument or global, and mostDepth pointers are followed from it.
	mostChecks, mostDepth = 12, 4
	// mostElements of an array are checked, or mostBytes of a string or a buffer.
	mostElements, mostBytes = 8, 160
	// mostStubCalls of one stub have their arguments checked.
	mostStubCalls = 4
)

// checker writes the checks of what a call has returned and changed.
type checker struct {
	*body
	memory
	test *plan.Value
	// unchanged asks also for the numbers that the function names and has left alone.
	unchanged bool

	checks []string
	// room is how many more checks the root at hand may have.
	room int
	// visited has the paths of the pointers that have been followed, by where they lead.
	visited map[uint64]string
	// mentioned has the buffers that the checks name.
	mentioned map[*plan.Value]bool
}

func (c *checker) check(macro string, args ...string) {
	if c.room > 0 {
		c.checks = append(c.checks, fmt.Sprintf("CHECK_%s(%s);", macro, strings.Join(args, ", ")))
		c.room--
	}
}

// all writes the checks of a test whose result, if it has one, is in a variable of that name.
func (c *checker) all(result string) {
	c.visited, c.mentioned = map[uint64]string{}, map[*plan.Value]bool{}
	f := c.test.Function
	if f.Type.Elem.Kind != ctype.Void {
		c.room = mostChecks
		c.value(result, f.Type.Elem.Passed(), c.locate(func(o *driver.Observation) uint64 { return o.Result }), ctype.Place{}, true, 0)
	}
	for _, v := range slices.Backward(c.order) { // a container before its contents
		c.room = mostChecks
		c.argument(v)
	}
	for _, g := range f.Outputs {
		c.room = mostChecks
		at := c.locate(func(o *driver.Observation) uint64 { return o.Globals[g] })
		if g.Stub != nil {
			c.stub(g, at)
		} else {
			c.value(g.Name, g.Type, at, ctype.Place{}, g.Type.IsNumber() && slices.Contains(f.Writes, g.Variable), 0)
		}
	}
}

// target returns where a Buffer or an Object lies.
func (c *checker) target(v *plan.Value) address {
	at := c.locate(func(o *driver.Observation) uint64 { return o.Parts[v] })
	if v.Kind == plan.Object {
		at, _ = c.pointer(at)
	}
	return at
}

func (c *checker) argument(v *plan.Value) {
	as, at := c.named[v], c.target(v)
	block := c.block(at)
	switch {
	case block == nil || block.State == driver.Released || v.Opaque:
	case v.Kind == plan.Object && as.whole:
		c.value(as.name, v.Builders.Type.Elem, at, ctype.Place{}, false, 1)
	case v.Kind == plan.Object:
		c.pointee(as.name, v.Builders.Type, at, false, 1)
	case !v.Writable() && v.Elem.Kind == plan.Number:
	case as.whole:
		c.value(as.name, v.Elem.Type, at, ctype.Place{}, v.Elem.Kind == plan.Number && slices.Contains(c.test.Tested().Parts, v) && v.Type.Elem.IsNumber(), 1)
	case v.Size() == 1 && v.Elem.Type.IsRecord():
		c.value(as.name+"->", v.Elem.Type, at, ctype.Place{}, false, 1)
	default:
		c.array(as.name, v.Elem.Type, v.Size(), at, c.unchanged && slices.Contains(c.test.Tested().Parts, v), 1)
	}
}

// stub checks how often a stub was called, and with what.
func (c *checker) stub(g *plan.Global, at address) {
	calls, changed, ok := c.numberAt(at, ctype.Int, ctype.Place{})
	if !ok || !changed && !slices.Contains(c.test.Function.Uses, g.Stub.Of) {
		return
	}
	c.check("INT", g.Name+".calls", fmt.Sprint(calls))
	first, _ := load(c.memory[0].Before.From(at[0]), ctype.Int, ctype.Place{})
	for i := int(first); i < min(int(calls), int(first)+mostStubCalls, plan.RecordedCalls); i++ {
		for _, field := range g.Stub.Call.Record.Fields {
			isInput := slices.Contains(g.Stub.Inputs, field.Name)
			if !isInput && slices.ContainsFunc(g.Stub.Params, func(p plan.StubParam) bool { return p.Name == field.Name }) {
				path := fmt.Sprintf("%s.call[%d].%s", g.Name, i, field.Name)
				c.value(path, field.Type, at.plus(ctype.Int.Size+i*g.Stub.Call.Size+field.Offset), ctype.Place{}, field.Type.Kind != ctype.Array, mostDepth)
			}
		}
	}
}

// value checks what lies at an address. Unless always is set, that is only what the call has changed.
func (c *checker) value(path string, t *ctype.Type, at address, p ctype.Place, always bool, depth int) {
	switch {
	case c.room == 0:
	case t.IsNumber():
		if number, changed, ok := c.numberAt(at, t, p); ok && (changed || always) {
			c.check(macroFor(t), path, c.number(t, number))
		}
	case t.Kind == ctype.Pointer:
		c.link(path, t, at, always || c.changed(at, t.Size), depth)
	case t.Kind == ctype.Array && t.Len == 0: // a flexible member
		c.array(path, t.Elem, len(c.memory[0].After.From(at[0]))/max(t.Elem.Size, 1), at, always, depth)
	case t.Kind == ctype.Array:
		c.array(path, t.Elem, t.Len, at, always, depth)
	case t.IsRecord():
		c.record(path, t, at, always, depth)
	}
}

func macroFor(t *ctype.Type) string {
	switch {
	case t.IsFloat() && t.Size == 4:
		return "FLOAT"
	case t.IsFloat():
		return "DOUBLE"
	case !t.Signed && t.Size == 8:
		return "UNSIGNED"
	default:
		return "INT"
	}
}

// record takes numbers before pointers, whose targets may use up the room. Of a union it takes one member.
func (c *checker) record(path string, t *ctype.Type, at address, always bool, depth int) {
	fields := slices.Clone(t.Record.Fields)
	rank := func(f ctype.Field) int {
		switch {
		case t.Kind == ctype.Union && !c.test.Function.Fields[f.Name]:
			return 2
		case f.Type.HasPointers():
			return 1
		default:
			return 0
		}
	}
	slices.SortStableFunc(fields, func(a, b ctype.Field) int { return rank(a) - rank(b) })
	for _, field := range fields {
		room := c.room
		wanted := always || c.unchanged && depth <= 1 && c.test.Function.Fields[field.Name] && field.Type.Kind != ctype.Array
		c.value(member(path, field.Name), field.Type, at.plus(field.Offset), field.Place, wanted, depth)
		if t.Kind == ctype.Union && c.room < room {
			break
		}
	}
}

func (c *checker) array(path string, elem *ctype.Type, n int, at address, always bool, depth int) {
	if elem.IsByte() && !elem.Volatile {
		c.bytes(path, elem, n, at, always)
		return
	}
	var indices []int
	for i := range min(n, len(c.memory[0].After.From(at[0]))/max(elem.Size, 1)) {
		if always || c.changed(at.plus(i*elem.Size), elem.Size) || elem.HasPointers() && i < mostElements {
			indices = append(indices, i)
		}
	}
	if len(indices) > mostElements { // the last one shows where a loop ends
		indices = append(indices[:mostElements-1], indices[len(indices)-1])
	}
	for _, i := range indices {
		c.value(fmt.Sprintf("%s[%d]", path, i), elem, at.plus(i*elem.Size), ctype.Place{}, always, depth)
	}
}

// bytes checks a string, or else the bytes from the first change to the one after the last.
func (c *checker) bytes(path string, elem *ctype.Type, n int, at address, always bool) {
	known := c.known(at, n)
	first, end := len(known), 0
	for i := range known {
		if always || c.changed(at.plus(i), 1) {
			first, end = min(first, i), i+1
		}
	}
	if end == 0 {
		return
	}
	text, rest, terminated := bytes.Cut(known, []byte{0})
	isText := !slices.ContainsFunc(text, func(b byte) bool { return !ctype.Printable(b) }) && len(text) > 0
	restIsBlank := end <= len(text)+1 || len(bytes.Trim(rest[:end-len(text)-1], "\x00")) == 0
	if terminated && restIsBlank && (elem.Plain || isText) && len(text) <= mostBytes {
		c.check("STRING", path, ctype.Quote(text))
		return
	}
	end = min(end+1, len(known))
	if end <= mostElements {
		first = 0
	}
	span := func(from, to int) {
		c.check("BYTES", offset(path, from), ctype.Quote(known[from:to]))
	}
	// An escape takes four columns.
	const most = mostBytes / 4
	span(first, min(end, first+most))
	if end > first+most {
		span(max(first+most, end-mostElements), end)
	}
}

func offset(path string, n int) string {
	switch {
	case n > 0:
		return fmt.Sprintf("%s + %d", path, n)
	case n < 0:
		return fmt.Sprintf("%s - %d", path, -n)
	default:
		return path
	}
}
