package scaffold

import (
	"fmt"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/plan"
)

func defineRecord(b *strings.Builder, s *plan.Stub, d Dialect) {
	if s.Record == nil {
		return
	}
	fmt.Fprintf(b, "static %s {\n  int calls;\n  %[1]s {", d.Struct)
	for _, member := range s.Call.Record.Fields {
		fmt.Fprintf(b, " %s;", member.Type.Declare(member.Name))
	}
	fmt.Fprintf(b, " } call[%d];\n} %s;\n", plan.RecordedCalls+1, s.Record.Name)
}

func defineStub(b *strings.Builder, s *plan.Stub, d Dialect) {
	var names []string
	for _, param := range s.Params {
		names = append(names, param.Name)
	}
	fmt.Fprintf(b, "%s {\n", s.Type.Signature(s.Symbol, names))
	line := func(format string, args ...any) { fmt.Fprintf(b, "  "+format+"\n", args...) }
	if s.Record == nil {
		for _, name := range names {
			line("(void)%s;", name)
		}
		line("%s\n}", d.End)
		return
	}
	call := s.Record.Name + ".call[call]"
	line("size_t call = unit_least((size_t)%s.calls++, %d);", s.Record.Name, plan.RecordedCalls)
	for i := range s.Params {
		line("%s", useParam(s, i, call))
	}
	switch result := s.Type.Elem; {
	case result.Assignable():
		line("return %s.result;", call)
	case result.Kind != ctype.Void:
		line("(void)call;\n  return (%s){0};", result)
	default:
		line("(void)call;")
	}
	b.WriteString("}\n")
}

// useParam returns the statements that record or set a parameter.
func useParam(s *plan.Stub, i int, call string) string {
	param := s.Params[i]
	name, kept := param.Name, call+"."+param.Name
	switch param.Role {
	case plan.Kept:
		return fmt.Sprintf("%s = %s;", kept, name)
	case plan.KeptWhole:
		return fmt.Sprintf("unit_copy(&%s, %s, sizeof *%[2]s);", kept, name)
	case plan.KeptText:
		return fmt.Sprintf("unit_keep_text(%s, sizeof %[1]s, %s);", kept, name)
	case plan.KeptBytes:
		return fmt.Sprintf("unit_copy(%s, %s, unit_least(sizeof %[1]s, (size_t)%[3]s));", kept, name, s.Params[i+1].Name)
	case plan.Set:
		set := fmt.Sprintf("unit_copy(%s, &%s, sizeof *%[1]s);", name, kept)
		if param.Always {
			return set
		}
		return fmt.Sprintf("if (%s.%s) %s", call, param.Switch(), set)
	case plan.SetBytes:
		most := fmt.Sprintf("unit_least(sizeof %s, (size_t)%s)", kept, s.Params[i+1].Name)
		if param.Always {
			return fmt.Sprintf("unit_copy(%s, %s, %s);", name, kept, most)
		}
		return fmt.Sprintf("unit_copy(%s, %s,\n            unit_least(%s.%s, %s));", name, kept, call, param.Switch(), most)
	case plan.Formatted:
		if !s.Type.Variadic {
			return fmt.Sprintf("unit_format(%s, sizeof %[1]s, %s, %s);", kept, name, s.Params[i+1].Name)
		}
		return fmt.Sprintf("va_list list;\n  va_start(list, %s);\n  unit_format(%s, sizeof %[2]s, %[1]s, list);\n  va_end(list);", name, kept)
	default:
		return fmt.Sprintf("(void)%s;", name)
	}
}
