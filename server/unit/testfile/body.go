package testfile

import (
	"fmt"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/plan"
)

// body spells one test. It takes the parts in the order in which the driver makes them.
type body struct {
	plan *plan.Plan
	// exact says that no buffer may be a byte larger than the driver's, as in a reproducer.
	exact bool
	// inline has the strings that need no name.
	inline func(*plan.Value) bool

	lines []string
	taken map[string]bool
	// named has the variables of Buffers and Objects, and order their keys.
	named   map[*plan.Value]variable
	order   []*plan.Value
	objects []plan.Built[string]
	// names has the names that buffers and objects have got, perhaps in an earlier spelling of the test.
	names map[*plan.Value]string
}

// variable is a local variable that a pointer argument leads to.
type variable struct {
	name string
	// whole says that it is the one element itself, and not an array or a pointer.
	whole bool
}

func (v variable) pointer() string {
	if v.whole {
		return "&" + v.name
	}
	return v.name
}

func newBody(p *plan.Plan, exact bool, inline func(*plan.Value) bool) *body {
	taken := map[string]bool{p.Fresh("result", nil): true, p.Fresh("i", nil): true}
	return &body{plan: p, exact: exact, inline: inline, taken: taken, named: map[*plan.Value]variable{}, names: map[*plan.Value]string{}}
}

func (b *body) line(format string, args ...any) {
	b.lines = append(b.lines, fmt.Sprintf(format, args...))
}

func (b *body) fresh(wanted string) string {
	if wanted = strings.TrimLeft(wanted, "_0123456789"); wanted == "" {
		wanted = "value"
	}
	name := b.plan.Fresh(wanted, b.taken)
	b.taken[name] = true
	return name
}

func (b *body) nameFor(v *plan.Value) string {
	if b.names[v] == "" {
		b.names[v] = b.fresh(v.Name)
	}
	return b.names[v]
}

func (b *body) name(v *plan.Value, as variable) {
	b.named[v] = as
	b.order = append(b.order, v)
}

// setUp writes all that comes before the call under test, and returns that call.
func (b *body) setUp(test *plan.Value) string {
	b.setGlobals(test, true)
	for _, call := range test.Earlier().Parts {
		b.repeat(call, b.call(call, ""))
	}
	call := b.call(test.Tested(), "")
	b.setGlobals(test, false)
	return call
}

func (b *body) setGlobals(test *plan.Value, ofStubs bool) {
	for _, v := range test.Globals() {
		if v != nil && (v.Global.Stub != nil) == ofStubs {
			b.assign(v.Global.Name, v, test, v.Global.Variable == nil)
		}
	}
}

// assign sets a part of a global. Where that starts as zero, zeros need no line.
func (b *body) assign(path string, v, parent *plan.Value, startsZero bool) {
	switch {
	case v.Kind == plan.Zero || startsZero && (v.Null || v.Kind == plan.Number && v.Bits == 0):
	case v.Kind == plan.Record || v.Kind == plan.Union:
		for i, part := range v.Parts {
			if part != nil {
				b.assign(member(path, part.Name), part, v, startsZero && !isSwitchedOn(v, i))
			}
		}
	case v.Kind == plan.Array && v.Elem.Type.IsByte() && (v.Text || len(v.Parts) > 2):
		size := len(v.Parts)
		if v.Text {
			size++
		}
		b.line("unit_copy(%s, %s, %d);", path, ctype.Quote(bytesOf(v)), size)
	case v.Kind == plan.Array:
		for i, part := range v.Parts {
			b.assign(fmt.Sprintf("%s[%d]", path, i), part, v, startsZero)
		}
	default:
		b.line("%s = %s;", path, b.value(v, parent))
	}
}

// isSwitchedOn reports whether a stub stores a member of its record, which is then worth a line.
func isSwitchedOn(call *plan.Value, i int) bool {
	return i > 0 && call.Parts[i-1] != nil && call.Parts[i-1].Name == (plan.StubParam{Name: call.Members[i].Name}).Switch() && call.Parts[i-1].Bits != 0
}

// member spells a member of the record at a path. A path that ends in -> leads through a pointer.
func member(path, name string) string {
	if name == "" || strings.HasSuffix(path, "->") {
		return path + name
	}
	return path + "." + name
}

func bytesOf(v *plan.Value) (text []byte) {
	for _, part := range v.Parts {
		text = append(text, byte(part.Bits))
	}
	return text
}

// call returns a call, with self in the place of the object that it builds.
func (b *body) call(call *plan.Value, self string) string {
	var arguments []string
	for _, v := range call.Parts {
		argument := self
		if v.Kind != plan.Self {
			argument = b.value(v, call)
		}
		if v.Type.IsRecord() {
			name := b.fresh(v.Name)
			b.line("%s = %s;", v.Type.Declare(name), argument)
			argument = name
		}
		arguments = append(arguments, argument)
	}
	name := call.Function.Name
	if b.plan.File.Macros[name] { // a macro of that name may stand for other code
		name = "(" + name + ")"
	}
	return name + "(" + strings.Join(arguments, ", ") + ")"
}

func (b *body) repeat(call *plan.Value, statement string) {
	if call.Bits > 1 {
		statement = fmt.Sprintf("for (int %s = 0; %[1]s < %d; %[1]s++) %[3]s", b.plan.Fresh("i", nil), call.Bits, statement)
	}
	b.line("%s;", statement)
}

func (b *body) number(t *ctype.Type, bits uint64) string {
	if t.Kind == ctype.Bool && b.plan.File.Macros["true"] {
		return fmt.Sprint(bits != 0)
	}
	return t.Literal(bits)
}

// value returns an expression or an initialiser, after any lines that it needs.
func (b *body) value(v, parent *plan.Value) string {
	if v.Null {
		return "NULL"
	}
	switch v.Kind {
	case plan.Number, plan.Length:
		return b.number(v.Type, v.Bits)
	case plan.End:
		if buffer := parent.Parts[v.Mate]; buffer != nil && !buffer.Null {
			return fmt.Sprintf("%s + %d", b.named[buffer].name, buffer.Extent())
		}
		return "NULL"
	case plan.Buffer:
		return b.buffer(v, parent)
	case plan.Array:
		return b.elements(v, v.Type.Len)
	case plan.Record, plan.Union:
		return braces(b.members(v))
	case plan.Callback:
		return b.plan.Addresses[v.Choices[v.Bits]]
	case plan.Object:
		return b.object(v)
	}
	if v.Type.IsRecord() || v.Type.Kind == ctype.Array {
		return "{0}"
	}
	return "0"
}

func braces(items []string) string {
	if len(items) == 0 {
		return "{0}"
	}
	return "{" + strings.Join(items, ", ") + "}"
}

func (b *body) members(v *plan.Value) (items []string) {
	for _, part := range v.Parts {
		switch {
		case part == nil || part.Kind == plan.Zero:
		case part.Name == "":
			items = append(items, b.members(part)...)
		default:
			if value := b.value(part, v); value != "{0}" {
				items = append(items, fmt.Sprintf(".%s = %s", part.Name, value))
			}
		}
	}
	return items
}

// readsAsText reports whether the elements are better written as a string.
func readsAsText(v *plan.Value) bool {
	unprintable := slices.ContainsFunc(v.Parts, func(part *plan.Value) bool { return !ctype.Printable(byte(part.Bits)) })
	return v.Elem.Type.IsByte() && (v.Text || v.Elem.Type.Plain || len(v.Parts) > 1 && !unprintable)
}

func (b *body) elements(v *plan.Value, size int) string {
	if readsAsText(v) && size > len(v.Parts) {
		return ctype.Quote(bytesOf(v))
	}
	var items []string
	for _, part := range v.Parts {
		items = append(items, b.value(part, v))
	}
	return braces(items)
}

func (b *body) buffer(v, parent *plan.Value) string {
	elem, size := v.Elem.Type.Unqualified(), v.Size()
	if readsAsText(v) && size == len(v.Parts) && !b.exact && (size > 1 || v.Sized) {
		size++
	}
	isString := readsAsText(v) && size == len(v.Parts)+1
	hasEnd := slices.ContainsFunc(parent.Parts, func(part *plan.Value) bool { return part != nil && part.Kind == plan.End })
	if isString && elem.Plain && !v.Writable() && !v.Heap && !hasEnd && b.inline(v) {
		return ctype.Quote(bytesOf(v))
	}
	content := variable{whole: size == 1 && !v.Sized && !v.Text && !v.Opaque && !hasEnd}
	declared, initial := ctype.ArrayOf(elem, max(size, 1)), ""
	switch {
	case content.whole && len(v.Parts) == 1:
		declared, initial = elem, b.value(v.Parts[0], v)
	case content.whole:
		declared, initial = elem, b.value(&plan.Value{Shape: &plan.Shape{Type: elem}}, v)
	default:
		initial = b.elements(v, size)
	}
	if isString && !content.whole {
		declared = ctype.ArrayOf(elem, 0)
	}
	as := content
	as.name = b.nameFor(v)
	if v.Heap {
		content.name, as.whole = b.fresh(as.name+"_content"), false
		b.line("%s = %s;", declared.Declare(content.name), initial)
		b.line("%s = unit_on_heap(%s, sizeof %s);", ctype.PointerTo(elem).Declare(as.name), content.pointer(), content.name)
	} else {
		b.line("%s = %s;", declared.Declare(as.name), initial)
	}
	b.name(v, as)
	switch {
	case v.Opaque:
		return fmt.Sprintf("(%s)%s", v.Type.Unqualified(), as.name)
	case size == 0 && b.exact && !v.Heap: // C has no empty array, but the end of one will do
		b.name(v, variable{name: as.name + " + 1"})
		return as.name + " + 1"
	default:
		return as.pointer()
	}
}

func (b *body) object(v *plan.Value) string {
	if v.Alias > 0 {
		if other, found := plan.Aliased(b.objects, v); found {
			return other
		}
		return "NULL"
	}
	as := b.make(v, v.Parts[0])
	if as.whole && slices.ContainsFunc(v.Parts, func(call *plan.Value) bool { return call.Step == plan.Moves }) {
		moving := variable{name: b.fresh(as.name + "_now")}
		b.line("%s = %s;", v.Builders.Type.Declare(moving.name), as.pointer())
		as = moving
	}
	for _, call := range v.Parts[1:] {
		statement := b.call(call, as.pointer())
		if call.Step == plan.Moves {
			statement = as.name + " = " + statement
		}
		b.repeat(call, statement)
	}
	b.name(v, as)
	b.objects = append(b.objects, plan.Built[string]{Object: v, As: as.pointer()})
	return as.pointer()
}

// make writes the first call of an object.
func (b *body) make(v, call *plan.Value) variable {
	as := variable{name: b.nameFor(v), whole: call.Step == plan.Fills || call.Step == plan.ReturnsWhole}
	t := v.Builders.Type
	if as.whole {
		t = t.Elem.Unqualified()
	}
	text := b.call(call, "&"+as.name)
	switch call.Step {
	case plan.Fills:
		b.line("%s = {0};", t.Declare(as.name))
		b.line("%s;", text)
	case plan.Stores:
		b.line("%s = NULL;", t.Declare(as.name))
		b.line("%s;", text)
	default:
		b.line("%s = %s;", t.Declare(as.name), text)
	}
	return as
}
