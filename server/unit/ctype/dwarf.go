package ctype

import (
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"
)

// Variables returns the types of the file-scope variables in an object's debug information.
func Variables(object string) (map[string]*Type, error) {
	file, err := elf.Open(object)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := file.DWARF()
	if err != nil {
		return nil, err
	}
	types, records := map[string]*Type{}, converter{}
	entries := data.Reader()
	for {
		entry, err := entries.Next()
		if entry == nil || err != nil {
			return types, err
		}
		if entry.Tag != dwarf.TagCompileUnit {
			entries.SkipChildren()
		}
		name, _ := entry.Val(dwarf.AttrName).(string)
		offset, typed := entry.Val(dwarf.AttrType).(dwarf.Offset)
		if entry.Tag != dwarf.TagVariable || !typed {
			continue
		}
		described, err := data.Type(offset)
		if err != nil {
			return nil, err
		}
		types[name] = records.convert(described)
	}
}

// converter remembers the records, which may refer to themselves.
type converter map[*dwarf.StructType]*Type

func (c converter) convert(from dwarf.Type) *Type {
	switch from := from.(type) {
	case nil, *dwarf.VoidType:
		return &Type{Kind: Void, Name: "void"}
	case *dwarf.TypedefType:
		alias := c.convert(from.Type)
		named := *alias
		named.Name, named.Alias = from.Name, alias
		return &named
	case *dwarf.QualType:
		qualified := *c.convert(from.Type)
		qualified.Const = qualified.Const || from.Qual == "const"
		qualified.Volatile = qualified.Volatile || from.Qual == "volatile"
		return &qualified
	case *dwarf.PtrType:
		return PointerTo(c.convert(from.Type))
	case *dwarf.ArrayType:
		return ArrayOf(c.convert(from.Type), int(max(from.Count, 0)))
	case *dwarf.StructType:
		return c.record(from)
	case *dwarf.FuncType:
		return c.function(from)
	case *dwarf.EnumType:
		return enum(from)
	default:
		return basic(from)
	}
}

func basic(from dwarf.Type) *Type {
	t := &Type{Name: from.Common().Name, Size: int(max(from.Size(), 0))}
	switch from.(type) {
	case *dwarf.BoolType:
		t.Kind = Bool
	case *dwarf.IntType, *dwarf.CharType:
		t.Kind, t.Signed = Integer, true
	case *dwarf.UintType, *dwarf.UcharType:
		t.Kind = Integer
	case *dwarf.FloatType:
		if t.Size >= 4 {
			t.Kind, t.Signed = Float, true
		}
	case *dwarf.ComplexType:
		t.Name = map[int]string{8: "float", 16: "double", 32: "long double"}[t.Size] + " _Complex"
	}
	t.Plain = t.Name == "char"
	return t
}

func enum(from *dwarf.EnumType) *Type {
	t := &Type{Kind: Enum, Size: int(max(from.ByteSize, 0))}
	if from.EnumName != "" {
		t.Name = "enum " + from.EnumName
	}
	for _, each := range from.Val {
		t.Enumerators = append(t.Enumerators, Enumerator{each.Name, each.Val})
	}
	t.Signed = slices.ContainsFunc(t.Enumerators, func(e Enumerator) bool { return e.Value < 0 })
	return t
}

func (c converter) function(from *dwarf.FuncType) *Type {
	t := &Type{Kind: Function, Elem: c.convert(from.ReturnType)}
	for _, param := range from.ParamType {
		if _, dots := param.(*dwarf.DotDotDotType); dots {
			t.Variadic = true
		} else {
			t.Params = append(t.Params, c.convert(param))
		}
	}
	return t
}

func (c converter) record(from *dwarf.StructType) *Type {
	if known := c[from]; known != nil {
		return known
	}
	t := &Type{Kind: Struct, Size: int(max(from.ByteSize, 0)), Record: &Record{Incomplete: from.Incomplete}}
	if from.Kind == "union" {
		t.Kind = Union
	}
	t.Name = strings.TrimSpace(from.Kind + " " + from.StructName)
	if from.StructName == "" {
		t.Name = ""
	}
	c[from] = t
	for _, member := range from.Field {
		field := Field{Name: member.Name, Type: c.convert(member.Type), Place: Place{Offset: int(member.ByteOffset)}}
		if member.BitSize > 0 {
			field.Place = Place{Offset: int(member.DataBitOffset / 8), Shift: int(member.DataBitOffset % 8), Width: int(member.BitSize)}
		}
		if field.Name != "" || field.Type.IsRecord() {
			t.Record.Fields = append(t.Record.Fields, field)
		}
	}
	return t
}
