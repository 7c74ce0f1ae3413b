package driver

import (
	"fmt"
	"strings"

	"fizz/server/unit/ctype"
	"fizz/server/unit/plan"
	"fizz/server/unit/scaffold"
)

// AssumePrefix begins the names of the functions that test what the user assumes.
const AssumePrefix = "unit_assume_"

const sayer = "unit_say"

// argumentAlignment suits any type.
const argumentAlignment = 16

// argumentOffsets returns where each argument of a call lies in its block, and last the block's size.
func argumentOffsets(f *plan.Function) []int {
	offsets := []int{0}
	for i, t := range f.Type.Params {
		offsets = append(offsets, offsets[i]+(t.Size+argumentAlignment-1)/argumentAlignment*argumentAlignment)
	}
	return offsets
}

// generate returns the part of a driver that depends on the plan. It is compiled with the code under test as UNIT_CODE.
// Assumptions may use macros, which mutated code no longer has.
func generate(p *plan.Plan, assumes bool) string {
	var b strings.Builder
	b.WriteString(scaffold.Redirects(p))
	for _, f := range p.File.Functions {
		if !f.Defined && plan.Failing.MatchString(f.Name) {
			fmt.Fprintf(&b, "#define %s unit_%[1]s\n", f.Name)
		}
	}
	b.WriteString(`#pragma clang section data = "unit_data" bss = "unit_bss"
#include UNIT_CODE
#ifndef errno
#define errno (*__errno_location())
#endif
int unit_failing_allocation = 0, unit_live_blocks = 0, unit_some_data = 1;
`)
	b.WriteString(scaffold.Definitions(p, scaffold.Dialect{Struct: "struct __attribute__((packed))", End: "unit_end();"}))
	for _, f := range p.Functions {
		if f.Unfit == "" {
			writeThunk(&b, f, assumes)
		}
	}
	writeTables(&b, p)
	return prelude + scaffold.Helpers(b.String(), "unit_realloc", "abort", "printf") + b.String()
}

// prelude has what the helpers need of stddef.h and stdarg.h.
const prelude = `typedef __builtin_va_list va_list;
#define NULL ((void *)0)
#define va_start(list, last) __builtin_va_start(list, last)
#define va_end(list) __builtin_va_end(list)
`

func writeThunk(b *strings.Builder, f *plan.Function, assumes bool) {
	var arguments, names []string
	for i, offset := range argumentOffsets(f)[:len(f.Params)] {
		arguments = append(arguments, fmt.Sprintf("*(%s)(unit_arguments + %d)", ctype.PointerTo(f.Type.Params[i].Passed()), offset))
		names = append(names, f.Call.Members[i].Name)
	}
	list := "(" + strings.Join(arguments, ", ") + ")"
	body := "(" + f.Name + ")" + list + ";"
	if result := f.Type.Elem; result.Kind != ctype.Void {
		body = fmt.Sprintf("%s = %s __builtin_memcpy(unit_result, &unit_value, sizeof unit_value);", result.Passed().Declare("unit_value"), body)
	}
	if assumes && len(f.Assumed) > 0 {
		test := *f.Type
		test.Elem = ctype.Int
		fmt.Fprintf(b, "static %s {\n  return (%s);\n}\n", test.Signature(AssumePrefix+f.Name, names), strings.Join(f.Assumed, ") && ("))
		body = fmt.Sprintf("if (!%s%s%s) unit_reject(); %s", AssumePrefix, f.Name, list, body)
	}
	fmt.Fprintf(b, "__attribute__((no_sanitize(\"address\", \"undefined\")))\n"+
		"static void unit_call_%d(char *unit_arguments, void *unit_result) { %s }\n", f.Index, body)
}

func writeTables(b *strings.Builder, p *plan.Plan) {
	b.WriteString("unit_thunk *const unit_thunks[] = {")
	for _, f := range p.Functions {
		if f.Unfit == "" {
			fmt.Fprintf(b, "[%d] = unit_call_%[1]d, ", f.Index)
		}
	}
	b.WriteString("0};\nvoid (*const unit_addresses[])(void) = {")
	for _, name := range p.Addresses {
		fmt.Fprintf(b, "(void (*)(void))%s, ", name)
	}
	b.WriteString("0};\n__attribute__((no_sanitize(\"coverage\", \"address\", \"undefined\")))\n")
	b.WriteString("void *unit_global(unsigned unit_index) {\n  switch (unit_index) {\n")
	for _, g := range p.Globals {
		fmt.Fprintf(b, "  case %d: return (void *)&%s;\n", g.Index, g.Name)
	}
	b.WriteString("  }\n  return 0;\n}\n")
}
