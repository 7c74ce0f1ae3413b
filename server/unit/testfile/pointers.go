package testfile

import (
	"bytes"
	"fmt"
	"slices"

	"fizz/server/unit/ctype"
	"fizz/server/unit/driver"
	"fizz/server/unit/plan"
)

// link checks the pointer at an address if it is news, and follows it to what has no other name.
// No check holds an address itself.
func (c *checker) link(path string, t *ctype.Type, at address, isNews bool, depth int) {
	to, ok := c.pointer(at)
	block := c.block(to)
	switch {
	case !ok:
	case t.PointsTo(ctype.Function):
		if name := c.functionAt(to); isNews && name != "" {
			c.check("FUNCTION", path, name)
		}
	case to == address{}:
		if isNews {
			c.check("POINTER", path, "NULL")
		}
	case block == nil:
		if depth == 0 && isNews && to[0] == to[1] && to[0]>>48 == 0 && path == "result" {
			c.check("NOT_NULL", path)
		}
	case block.State == driver.Released:
	default:
		name, buffer := c.nameOf(to, block)
		if name == "" {
			c.pointee(path, t, to, isNews, depth+1)
		} else if isNews {
			c.check("POINTER", path, name)
			c.mentioned[buffer] = true
		}
	}
}

func (c *checker) functionAt(to address) string {
	name := c.memory[0].Functions[to[0]]
	if to == (address{}) {
		return "NULL"
	}
	if to[0] == to[1] && (c.plan.Function(name) != nil || slices.Contains(c.plan.Addresses, name)) {
		return name
	}
	return ""
}

// nameOf returns an expression for an address in something that the test has a name for.
func (c *checker) nameOf(to address, block *driver.Block) (string, *plan.Value) {
	for _, v := range c.order {
		as, start := c.named[v], c.target(v)
		if v.Kind == plan.Object && start == to {
			return as.pointer(), v
		}
		if v.Kind == plan.Buffer && start[0] == block.At {
			return within(as, v.Elem.Type, int(to[0]-start[0])), v
		}
		if v.Kind == plan.Object && v.Builders.Type.Elem.IsRecord() && start[0] == block.At && to[0]-start[0] < uint64(v.Builders.Type.Elem.Size) {
			return within(as, v.Builders.Type.Elem, int(to[0]-start[0])), v
		}
	}
	for _, g := range c.test.Function.Outputs {
		if c.memory[0].Globals[g] != block.At || g.Stub != nil {
			continue
		}
		if g.Type.Kind == ctype.Array {
			return within(variable{name: g.Name}, g.Type.Elem, int(to[0]-block.At)), nil
		}
		return within(variable{g.Name, true}, g.Type, int(to[0]-block.At)), nil
	}
	return c.visited[to[0]], nil
}

// within spells the address that lies so many bytes into a variable with elements of a type.
func within(v variable, elem *ctype.Type, bytes int) string {
	if elem.Size == 0 || bytes%elem.Size == 0 {
		return offset(v.pointer(), bytes/max(elem.Size, 1))
	}
	path := fmt.Sprintf("%s[%d]", v.name, bytes/elem.Size)
	if v.whole {
		path = v.name
	}
	for t, rest := elem, bytes%elem.Size; rest > 0; {
		switch {
		case t.Kind == ctype.Array && t.Elem.Size > 0:
			path, t, rest = fmt.Sprintf("%s[%d]", path, rest/t.Elem.Size), t.Elem, rest%t.Elem.Size
		case t.IsRecord() && fieldAt(t, rest) != nil:
			field := fieldAt(t, rest)
			path, t, rest = member(path, field.Name), field.Type, rest-field.Offset
		default:
			return fmt.Sprintf("(const char *)%s + %d", v.pointer(), bytes)
		}
	}
	return "&" + path
}

func fieldAt(record *ctype.Type, offset int) *ctype.Field {
	for i, field := range record.Record.Fields {
		if field.Width == 0 && offset >= field.Offset && offset < field.Offset+field.Type.Size {
			return &record.Record.Fields[i]
		}
	}
	return nil
}

// pointee checks what a pointer leads to. If the pointer is news, so is all of that.
func (c *checker) pointee(path string, t *ctype.Type, to address, isNews bool, depth int) {
	block, elem := c.block(to), t.Elem
	into, rest := int(to[0]-block.At), int(block.At+uint64(block.Size)-to[0])
	c.visited[to[0]] = path
	if block.State == driver.Constant {
		if text, _, terminated := bytes.Cut(c.known(to, mostBytes), []byte{0}); isNews && terminated && elem.Plain {
			c.check("STRING", path, ctype.Quote(text))
			return
		}
		rest = min(rest, elem.Size)
	}
	if block.State == driver.Global && !elem.IsByte() {
		rest = min(rest, elem.Size)
	}
	checks := len(c.checks)
	if isNews {
		c.check("NOT_NULL", path)
	}
	guarded := len(c.checks)
	switch {
	case depth > mostDepth || elem.Size > rest || block.State == driver.Constant && !isNews:
	case elem.Kind == ctype.Void && block.State == driver.OnHeap && depth == 1:
		c.bytes("(const char *)"+path, ctype.Byte, rest, to, false)
	case elem.Size == 0:
	case elem.IsByte():
		c.bytes(path, elem, rest, to, isNews && into > 0)
		// A string type of the file's own may keep its length in front of the text.
		const mostHeader = 32
		if t.Alias != nil && into > 0 && into <= mostHeader && block.State == driver.OnHeap {
			c.bytes(offset(path, -into), ctype.Byte, into, to.plus(-into), false)
		}
	case elem.IsRecord() && (into > 0 || rest%elem.Size != 0 || rest == elem.Size):
		c.value(path+"->", elem, to, ctype.Place{}, isNews && depth == 1 && path == "result", depth)
	case into > 0:
		c.array(path, elem, 1, to, isNews, depth)
	default:
		c.array(path, elem, rest/elem.Size, to, false, depth)
	}
	// CHECK_STRING bears NULL.
	if guarded > checks && len(c.checks) > guarded && bytes.HasPrefix([]byte(c.checks[guarded]), []byte("CHECK_STRING("+path+",")) {
		c.checks = slices.Delete(c.checks, checks, guarded)
	}
}
