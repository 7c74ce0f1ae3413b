// Package ctype describes C types as clang lays them out, and spells them and their values as C.
package ctype

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Kind is what a type is once its typedefs are resolved.
type Kind uint8

// The kinds. Other stands for complex numbers, vectors and the like.
const (
	Other Kind = iota
	Void
	Bool
	Integer
	Enum
	Float
	Pointer
	Array
	Struct
	Union
	Function
)

// PointerSize is that of the only machines that fizz unit runs on.
const PointerSize = 8

// Type is a C type.
type Type struct {
	Kind Kind
	// Name is a typedef's, a basic type's or a tag with its keyword. Other types have none.
	Name string
	// Alias is the type that a typedef stands for.
	Alias           *Type
	Const, Volatile bool
	Size            int
	Signed          bool
	// Plain says that it is char, neither signed nor unsigned.
	Plain bool
	// Elem is what a pointer points to, an array holds or a function returns.
	Elem *Type
	// Len is an array's length, or 0 if it has none.
	Len int
	// Record is shared by all the names of a struct or a union.
	Record      *Record
	Enumerators []Enumerator
	Params      []*Type
	Variadic    bool
}

// Record is the body of a struct or a union.
type Record struct {
	Fields     []Field
	Incomplete bool
}

// Field is a member of a Record. An anonymous struct or union has no name.
type Field struct {
	Name string
	Type *Type
	Place
}

// Place says where a value lies in memory. Width is 0 unless it is a bit-field.
type Place struct{ Offset, Shift, Width int }

// Within returns the place of a member whose record begins at offset.
func (p Place) Within(offset int) Place {
	p.Offset += offset
	return p
}

// Enumerator is a named value of an enum.
type Enumerator struct {
	Name  string
	Value int64
}

// Types that need no declaration.
var (
	Int      = &Type{Kind: Integer, Name: "int", Size: 4, Signed: true}
	LongLong = &Type{Kind: Integer, Name: "long long", Size: 8, Signed: true}
	Byte     = &Type{Kind: Integer, Name: "unsigned char", Size: 1}
	Char     = &Type{Kind: Integer, Name: "char", Size: 1, Signed: true, Plain: true}
	Flag     = &Type{Kind: Bool, Name: "_Bool", Size: 1}
	Double   = &Type{Kind: Float, Name: "double", Size: 8, Signed: true}
)

// PointerTo returns the type of a pointer to t.
func PointerTo(t *Type) *Type { return &Type{Kind: Pointer, Size: PointerSize, Elem: t} }

// ArrayOf returns the type of an array of n elements.
func ArrayOf(t *Type, n int) *Type { return &Type{Kind: Array, Size: n * t.Size, Elem: t, Len: n} }

// IsNumber reports whether t is an arithmetic type of at most 64 bits.
func (t *Type) IsNumber() bool { return t.Kind >= Bool && t.Kind <= Float && t.Size <= 8 }

// IsFloat reports whether t is a floating type.
func (t *Type) IsFloat() bool { return t.Kind == Float }

// IsRecord reports whether t is a struct or a union.
func (t *Type) IsRecord() bool { return t.Record != nil }

// IsByte reports whether t is one of the three character types.
func (t *Type) IsByte() bool { return t.Kind == Integer && t.Size == 1 }

// IsVaList reports whether t is what a va_list parameter decays to.
func (t *Type) IsVaList() bool {
	return t.Kind == Pointer && strings.HasSuffix(t.Elem.Name, "__va_list_tag")
}

// PointsTo reports whether t is a pointer to a type of that kind.
func (t *Type) PointsTo(k Kind) bool { return t.Kind == Pointer && t.Elem.Kind == k }

// IsConst reports whether no part of t may be assigned.
func (t *Type) IsConst() bool { return t.Const || t.Kind == Array && t.Elem.IsConst() }

// HasPointers reports whether t is or contains a pointer.
func (t *Type) HasPointers() bool {
	if t.IsRecord() {
		return slices.ContainsFunc(t.Record.Fields, func(f Field) bool { return f.Type.HasPointers() })
	}
	return t.Kind == Pointer || t.Kind == Array && t.Elem.HasPointers()
}

// Assignable reports whether a variable of t's unqualified type can be declared and assigned.
func (t *Type) Assignable() bool {
	if !t.IsRecord() {
		return t.Kind != Void && t.Kind != Function && t.Kind != Other
	}
	hasConst := slices.ContainsFunc(t.Record.Fields, func(f Field) bool { return f.Type.IsConst() })
	return t.Name != "" && !t.Record.Incomplete && !hasConst
}

// Unqualified returns t without const and volatile.
func (t *Type) Unqualified() *Type {
	if t.Alias != nil && (t.Alias.Const || t.Alias.Volatile) && !t.IsRecord() {
		return t.Alias.Unqualified()
	}
	if !t.Const && !t.Volatile {
		return t
	}
	plain := *t
	plain.Const, plain.Volatile = false, false
	return &plain
}

// Passed returns the type in which fizz holds an argument or a result of type t. C converts a
// number of more than 64 bits from and to it.
func (t *Type) Passed() *Type {
	switch {
	case t.Kind == Float && t.Size > Double.Size:
		return Double
	case t.Kind == Integer && t.Size > LongLong.Size:
		return LongLong
	default:
		return t.Unqualified()
	}
}

// String spells t as in a cast.
func (t *Type) String() string { return t.Declare("") }

// Declare spells the declaration of a name of type t.
func (t *Type) Declare(name string) string {
	qualifiers := ""
	if t.Const && (t.Alias == nil || !t.Alias.Const) {
		qualifiers = "const "
	}
	if t.Volatile && (t.Alias == nil || !t.Alias.Volatile) {
		qualifiers += "volatile "
	}
	switch {
	case t.IsVaList():
		return strings.TrimSpace("va_list " + name)
	case t.Name != "" || t.Kind == Enum:
		return strings.TrimSpace(qualifiers + cmp.Or(t.Name, Int.Name) + " " + name)
	case t.Kind == Pointer:
		name = strings.TrimSpace("*" + qualifiers + name)
		if t.Elem.Name == "" && (t.Elem.Kind == Array || t.Elem.Kind == Function) {
			name = "(" + name + ")"
		}
		return t.Elem.Declare(name)
	case t.Kind == Array && t.Len == 0:
		return t.Elem.Declare(name + "[]")
	case t.Kind == Array:
		return t.Elem.Declare(fmt.Sprintf("%s[%d]", name, t.Len))
	case t.Kind == Function:
		return t.Signature(name, make([]string, len(t.Params)))
	default:
		return strings.TrimSpace(qualifiers + "void " + name) // a pointer to a nameless record converts to this
	}
}

// Signature spells a function of type t with named parameters.
func (t *Type) Signature(name string, params []string) string {
	var list []string
	for i, param := range t.Params {
		list = append(list, param.Declare(params[i]))
	}
	switch {
	case t.Variadic && len(list) > 0:
		list = append(list, "...")
	case !t.Variadic && len(list) == 0:
		list = []string{"void"}
	}
	return t.Elem.Declare(name + "(" + strings.Join(list, ", ") + ")")
}

// Same reports whether a and b are one type, whatever their typedefs and their own qualifiers.
func Same(a, b *Type) bool {
	if a.Kind != b.Kind || a.Size != b.Size || a.Signed != b.Signed || a.Plain != b.Plain || a.Record != b.Record {
		return false
	}
	if a.Elem != nil && (a.Elem.Const != b.Elem.Const || !Same(a.Elem, b.Elem)) {
		return false
	}
	return a.Variadic == b.Variadic && slices.EqualFunc(a.Params, b.Params, Same)
}
