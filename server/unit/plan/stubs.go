package plan

import (
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/source"
)

const (
	// RecordedCalls is how many calls of a stub a test can choose and check. Later ones return zero.
	RecordedCalls = 8
	// recordedText and recordedBytes bound what a stub keeps of a string and of a buffer. Both fit a line.
	recordedText, recordedBytes = 64, 16
)

// computing matches the C library's functions that only compute. All others are stubbed, so that a
// function that is missing here costs coverage, and never reaches the outside world.
var computing = regexp.MustCompile(`^(` +
	`w?mem(cpy|move|set|cmp|chr|rchr|pcpy|mem|ccpy)|b(cmp|zero|copy)|explicit_bzero|r?index|ffsl{0,2}|` +
	`(str|wcs)(n?len|[nl]?cpy|[nl]?cat|n?cmp|n?casecmp|coll|r?chr|chrnul|str|casestr|c?spn|pbrk|sep|tok(_r)?|error)|stpn?cpy|` +
	`ato(i|l|ll|f)|(__isoc23_)?strto(u?ll?|d|f|ld|[iu]max)|l{0,2}(abs|div)|imaxabs|qsort|bsearch|rand_r|` +
	`isw?(alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|xdigit)|tow?(lower|upper)|toascii|` +
	`__ctype_\w+_loc|__errno_location|localeconv|hton[ls]|ntoh[ls]|inet_(pton|ntop|aton|addr)|` +
	`v?sn?printf|(__isoc\d+_)?v?sscanf|gmtime(_r)?|timegm|difftime|strftime|_*(sig)?(set|long)jmp|alloca|` +
	`(a?(cos|sin|tan)h?|atan2|cbrt|ceil|copysign|erfc?|exp(2|10|m1)?|fabs|fdim|floor|fma|fmax|fmin|fmod|frexp|hypot|` +
	`ilogb|ldexp|l{0,2}(rint|round)|log(10|1p|2|b)?|modf|nan|nearbyint|nextafter|pow|remainder|remquo|scalbn|sqrt|` +
	`[lt]gamma|trunc|sincos|_*(isinf|isnan|finite|fpclassify|signbit)|c(abs|arg|imag|real|onj|exp|sqrt))[fl]?` +
	`)$`)

var (
	allocator = regexp.MustCompile(`^(malloc|calloc|realloc|free|strdup|strndup)$`)
	// Failing matches the functions by which a program reports its own fault. Only the driver replaces them.
	Failing = regexp.MustCompile(`^(abort|__assert_fail)$`)
)

// Stub stands in for a function that the file does not define, or for a callback.
type Stub struct {
	// Of is nil for a callback.
	Of *source.Function
	// Name is the one that the code calls, and Symbol the one that the stub has. They differ for the
	// C library's functions, which the test itself may need.
	Name, Symbol string
	Type         *ctype.Type
	Params       []StubParam
	// Record is nil if it never returns. Otherwise it is a struct of `calls`, and of an array `call`
	// whose elements are of type Call.
	Record *Global
	Call   *ctype.Type
	// Inputs are the members of Call that a test chooses. It checks the others.
	Inputs []string
}

// Role says what a stub does with a parameter.
type Role uint8

// The roles.
const (
	Ignored   Role = iota
	Kept           // it is recorded as it is
	KeptWhole      // what it points to is recorded
	KeptText       // the string is recorded
	KeptBytes      // the bytes are recorded; the next parameter counts them
	Formatted      // it is a format, and the text that it gives is recorded
	Set            // what it points to may be set
	SetBytes       // the bytes may be set; the next parameter counts them
)

// StubParam is a parameter of a stub. Its record in Stub.Call has the same name.
type StubParam struct {
	Name string
	Role Role
	// Always says that it is set in every call and has no Switch, since it would else have no value.
	Always bool
}

// Switch is the member of Stub.Call that says whether, or how much of, a parameter is set.
func (p StubParam) Switch() string {
	if p.Role == SetBytes {
		return p.Name + "_bytes"
	}
	return "sets_" + p.Name
}

func (p *Plan) standIn(f *source.Function) {
	switch {
	case allocator.MatchString(f.Name):
		p.Allocators = append(p.Allocators, f.Name)
	case computing.MatchString(f.Name) || Failing.MatchString(f.Name):
	default:
		s := &Stub{Of: f, Name: f.Name, Symbol: f.Name, Type: f.Type}
		if f.System {
			s.Symbol = p.Fresh("stub_"+f.Name, nil)
		}
		p.addStub(s, f.Params)
	}
}

// callbacks returns the functions that a pointer may be given: those that the file itself uses so, and a stub.
func (p *Plan) callbacks(name string, t *ctype.Type) (choices []int) {
	add := func(name string) {
		if !slices.Contains(p.Addresses, name) {
			p.Addresses = append(p.Addresses, name)
		}
		choices = append(choices, slices.Index(p.Addresses, name))
	}
	for _, f := range p.File.Functions {
		if f.AddressTaken && ctype.Same(f.Type, t) && !f.EntersKernel {
			add(f.Name)
		}
	}
	at := slices.IndexFunc(p.Stubs, func(s *Stub) bool { return s.Of == nil && ctype.Same(s.Type, t) })
	if at < 0 {
		at = len(p.Stubs)
		symbol := p.Fresh("fake_"+name, nil)
		p.File.Names[symbol] = true
		p.addStub(&Stub{Name: symbol, Symbol: symbol, Type: t}, nil)
	}
	add(p.Stubs[at].Symbol)
	return choices
}

func (p *Plan) addStub(s *Stub, declared []*source.Param) {
	p.Stubs = append(p.Stubs, s)
	taken := map[string]bool{"result": true, "call": true, "list": true}
	for i := range s.Type.Params {
		param := &source.Param{}
		if i < len(declared) {
			param.Name = strings.TrimLeft(declared[i].Name, "_0123456789")
		}
		name := p.Fresh(paramName(param, i), taken)
		if keyword.MatchString(name) {
			name += "_"
		}
		taken[name] = true
		s.Params = append(s.Params, StubParam{Name: name, Always: i < len(declared) && declared[i].Fills})
	}
	if s.Of != nil && s.Of.NoReturn {
		return
	}
	s.layOutCall()
	record := packed()
	addMember(record, "calls", ctype.Int)
	addMember(record, "call", ctype.ArrayOf(s.Call, RecordedCalls+1))
	s.Record = p.addGlobal(p.Fresh(s.Name+"_stub", nil), record)
	s.Record.Stub = s
}

// keyword matches those that the C library's headers use as names, after underscores.
var keyword = regexp.MustCompile(`^(char|int|long|short|signed|default|const|void|case|if|for|do|return|register|auto)$`)

// packed returns an empty struct that has no padding, as the driver declares it.
func packed() *ctype.Type { return &ctype.Type{Kind: ctype.Struct, Record: &ctype.Record{}} }

func addMember(record *ctype.Type, name string, t *ctype.Type) {
	record.Record.Fields = append(record.Record.Fields, ctype.Field{Name: name, Type: t, Place: ctype.Place{Offset: record.Size}})
	record.Size += t.Size
}

func (s *Stub) layOutCall() {
	s.Call = packed()
	input := func(name string, t *ctype.Type) {
		addMember(s.Call, name, t)
		s.Inputs = append(s.Inputs, name)
	}
	if s.Type.Elem.Assignable() {
		input("result", s.Type.Elem.Passed())
	}
	for i, t := range s.Type.Params {
		param := &s.Params[i]
		param.Role = s.role(i)
		switch param.Role {
		case Kept:
			addMember(s.Call, param.Name, t.Passed())
		case KeptWhole:
			addMember(s.Call, param.Name, t.Elem.Unqualified())
		case KeptText, Formatted:
			addMember(s.Call, param.Name, ctype.ArrayOf(ctype.Char, recordedText))
		case KeptBytes:
			addMember(s.Call, param.Name, ctype.ArrayOf(ctype.Byte, recordedBytes))
		case Set:
			if !param.Always {
				input(param.Switch(), ctype.Flag)
			}
			input(param.Name, t.Elem.Unqualified())
		case SetBytes:
			if !param.Always {
				input(param.Switch(), ctype.Byte)
			}
			input(param.Name, ctype.ArrayOf(ctype.Byte, recordedBytes))
		}
	}
	if s.Call.Size == 0 {
		addMember(s.Call, "unused", ctype.Int) // C has no empty struct
	}
}

func (s *Stub) role(i int) Role {
	t, rest := s.Type.Params[i], s.Type.Params[i+1:]
	if t.Kind != ctype.Pointer {
		if t.Assignable() {
			return Kept
		}
		return Ignored
	}
	isBytes := t.Elem.IsByte() || t.Elem.Kind == ctype.Void
	isCounted := isBytes && len(rest) > 0 && rest[0].Kind == ctype.Integer && lengthName.MatchString(s.Params[i+1].Name)
	isFlat := t.Elem.Assignable() && !t.Elem.HasPointers() && t.Elem.Kind != ctype.Array && t.Elem.Size <= mostSetBytes
	takesMore := len(rest) == 0 && s.Type.Variadic || len(rest) == 1 && rest[0].IsVaList()
	switch {
	case t.IsVaList() || t.Elem.Volatile:
		return Ignored
	case t.Elem.Plain && t.Elem.Const && takesMore && s.formats():
		return Formatted
	case isCounted && t.Elem.Const:
		return KeptBytes
	case isCounted:
		return SetBytes
	case t.Elem.Plain && t.Elem.Const:
		return KeptText
	case isFlat && t.Elem.Const && !isBytes:
		return KeptWhole
	case (isFlat || t.Elem.Kind == ctype.Pointer) && !t.Elem.Const && !t.Elem.Plain:
		return Set
	default:
		return Kept
	}
}

// mostSetBytes bounds what a stub copies through a pointer. It holds a struct stat.
const mostSetBytes = 256

func (s *Stub) formats() bool {
	return s.Of != nil && (s.Of.Formats || strings.HasSuffix(s.Name, "printf") || s.Name == "syslog")
}

// keepInputs leaves in the shape of a stub's record only what a test chooses.
func (s *Stub) keepInputs(record *Shape) {
	record.Members[0].Kind = Zero
	calls := record.Members[1]
	calls.Type = ctype.ArrayOf(s.Call, RecordedCalls)
	for _, member := range calls.Elem.Members {
		if !slices.Contains(s.Inputs, member.Name) {
			member.Kind = Zero
		} else if member.Kind == Length {
			member.Kind = Number
		}
	}
}

// hasEffects reports whether the real function may make or change memory in ways that the stub does not.
func (s *Stub) hasEffects() bool {
	if s.Of == nil {
		return false
	}
	return s.Type.Elem.Kind == ctype.Pointer || slices.ContainsFunc(s.Type.Params, func(t *ctype.Type) bool {
		return t.Kind == ctype.Pointer && !t.Elem.Const && t.Elem.Name != "FILE" && !t.Elem.IsNumber() && !t.IsVaList()
	})
}
