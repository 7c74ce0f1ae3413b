package plan

import (
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/source"
)

// Step says what a call does to the object that it builds.
type Step uint8

// The steps. Those before Changes make the object.
const (
	NoStep       Step = iota
	Returns           // it returns a pointer to it
	ReturnsWhole      // it returns the struct
	Fills             // it sets up the struct that its Self points to
	Stores            // it stores a pointer to it where its Self points
	Changes           // it is a further call on it
	Moves             // the same, and its result takes the object's place
)

// Builders are the file's own ways to get a value of one type.
type Builders struct {
	// Type is that of a pointer to the object.
	Type *ctype.Type
	// Makers and Changers are the shapes of calls.
	Makers, Changers []*Shape
	// Fillable says that the calls may not reach every state, so that fizz may also fill the members.
	Fillable bool

	found []builder
}

type builder struct {
	function *Function
	step     Step
	self     int
}

var (
	camelHump       = regexp.MustCompile(`([a-z0-9])([A-Z])`)
	constructorName = regexp.MustCompile(`init|create|setup|construct|(\b|_)(open|new|make|begin|start)(\b|_)`)
	removerName     = regexp.MustCompile(`(remove|unlink|detach)$`)
	destructorName  = regexp.MustCompile(`free|destroy|destruct|deinit|uninit|dispose|release|cleanup|unref|(\b|_)(close|fini|end|done)(\b|_)|_del(ete)?$`)
)

// words writes a name in small letters with underscores.
func words(name string) string { return strings.ToLower(camelHump.ReplaceAllString(name, "${1}_$2")) }

func (f *Function) setsUp() bool {
	name := words(f.Name)
	return constructorName.MatchString(name) && !destructorName.MatchString(name) && !strings.Contains(name, "is_")
}

// objectKey tells apart the types that may have builders: structs, and typedefs of other pointers.
// It returns nil for any other.
func objectKey(pointer *ctype.Type) any {
	switch {
	case pointer.Kind != ctype.Pointer || pointer.Elem.Kind == ctype.Function:
		return nil
	case pointer.Elem.IsRecord():
		return pointer.Elem.Record
	case pointer.Alias != nil:
		return pointer.Name
	default:
		return nil
	}
}

// initialises reports whether a function sets up the struct that a parameter points to.
func (f *Function) initialises(param int) bool {
	first := slices.IndexFunc(f.Params, func(p *source.Param) bool {
		return p.Type.PointsTo(ctype.Struct) && !p.Type.Elem.Const
	})
	if !f.setsUp() || first != param || f.Params[param].Type.Elem.Record.Incomplete {
		return false
	}
	// `node *tree_new_node(tree *t)` makes something else.
	result := objectKey(f.Type.Elem)
	return result == nil || result == objectKey(f.Params[param].Type)
}

func (f *Function) takes(key any) (count int) {
	for _, param := range f.Params {
		if objectKey(param.Type) == key {
			count++
		}
	}
	return count
}

func (p *Plan) findBuilders() {
	for _, f := range p.Functions {
		if f.Unfit == "" {
			p.addMaker(f)
		}
	}
	for key, b := range p.builders {
		b.keepBestMakers()
		public := !b.found[0].function.Static
		for _, f := range p.Functions {
			if f.Unfit == "" && (!f.Static || !public) {
				b.addChanger(f, key)
			}
		}
		b.Fillable = b.fillable()
	}
}

func (p *Plan) addMaker(f *Function) {
	add := func(t *ctype.Type, step Step, self int) {
		key, allowed := objectKey(t), 0
		if step == Fills {
			allowed = 1
		}
		if key == nil || t.Elem.Const || t.Elem.Name == "" && t.Alias == nil || f.takes(key) > allowed {
			return
		}
		if p.builders[key] == nil {
			p.builders[key] = &Builders{Type: t.Unqualified()}
		}
		p.builders[key].found = append(p.builders[key].found, builder{f, step, self})
	}
	result := f.Type.Elem
	for i, param := range f.Params {
		if f.initialises(i) {
			add(param.Type, Fills, i)
			return
		}
		if f.setsUp() && param.Type.PointsTo(ctype.Pointer) {
			add(param.Type.Elem, Stores, i)
		}
	}
	if result.Kind == ctype.Pointer && (f.setsUp() || p.allocates(f.reach)) {
		add(result, Returns, -1)
	}
	if result.Kind == ctype.Struct && f.setsUp() && result.HasPointers() {
		add(ctype.PointerTo(result.Unqualified()), ReturnsWhole, -1)
	}
}

var laterName = regexp.MustCompile(`begin|start|open`)

// keepBestMakers prefers what the file offers to others, and takes `start` for a further call if there is an `init`.
func (b *Builders) keepBestMakers() {
	for _, worse := range []func(builder) bool{
		func(m builder) bool { return m.function.Static },
		func(m builder) bool { return m.step == Fills && laterName.MatchString(words(m.function.Name)) },
	} {
		if rest := slices.DeleteFunc(slices.Clone(b.found), worse); len(rest) > 0 {
			b.found = rest
		}
	}
}

func (b *Builders) addChanger(f *Function, key any) {
	self := slices.IndexFunc(f.Params, func(p *source.Param) bool {
		return objectKey(p.Type) == key && !p.Type.Elem.Const && !p.Type.Const
	})
	if self < 0 || slices.ContainsFunc(b.found, func(m builder) bool { return m.function == f }) {
		return
	}
	returnsOne := objectKey(f.Type.Elem) == key && !f.Type.Elem.Elem.Const
	// What is taken out of its container is no more use than what is destroyed.
	ends := len(f.Params) == 1 && (destructorName.MatchString(words(f.Name)) || removerName.MatchString(words(f.Name)) && f.Type.Elem.Kind == ctype.Void)
	if !returnsOne && (f.Params[self].Freed || ends) {
		return
	}
	_, isHandle := key.(string)
	reallocates := slices.ContainsFunc(f.Uses, func(g *source.Function) bool { return g.Name == "realloc" || g.Name == "free" })
	if returnsOne {
		b.found = append(b.found, builder{f, Moves, self})
	}
	if !returnsOne || !isHandle && !reallocates {
		b.found = append(b.found, builder{f, Changes, self})
	}
}

// shapeBuilders needs the shapes of all calls.
func (p *Plan) shapeBuilders() {
	for _, b := range p.builders {
		for _, each := range b.found {
			call := *each.function.Call
			call.Step, call.Members = each.step, slices.Clone(call.Members)
			if each.self >= 0 {
				call.Members[each.self] = &Shape{Kind: Self, Name: call.Members[each.self].Name, Type: call.Members[each.self].Type}
				unpair(call.Members, each.self)
			}
			if each.step < Changes {
				b.Makers = append(b.Makers, &call)
			} else {
				b.Changers = append(b.Changers, &call)
			}
		}
	}
}

// unpair makes plain numbers of the lengths of a sibling that is no longer a buffer.
func unpair(siblings []*Shape, buffer int) {
	for i, s := range siblings {
		if s.Kind == Length && s.Mate == buffer {
			number := *s
			number.Kind = Number
			siblings[i] = &number
		}
	}
}

// fillable reports whether a struct links to its own kind, or has no further calls that change it.
func (b *Builders) fillable() bool {
	record := b.Type.Elem.Record
	if record == nil || record.Incomplete {
		return false
	}
	linked := slices.ContainsFunc(record.Fields, func(f ctype.Field) bool { return objectKey(f.Type) == any(record) })
	return linked || !slices.ContainsFunc(b.found, func(m builder) bool { return m.step >= Changes })
}

// isFilledBy reports whether a function makes an object where one of its parameters points.
func (b *Builders) isFilledBy(f *Function, param int) bool {
	return slices.Contains(b.found, builder{f, Fills, param})
}
