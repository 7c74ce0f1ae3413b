package source

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"fizz/server/unit/ctype"
)

// castTarget matches a pointer type that means the same at file scope, unless its typedef is local.
var castTarget = regexp.MustCompile(`^(?:const )?(?:(?:struct|union) \w+|(?:(?:un)?signed |char |short |int |long |float |double )+|(\w+)) ?\*(?:const)? ?\*?$`)

// readTypes has clang describe a pointer to each function and variable in its debug information.
func (l *loader) readTypes(ctx context.Context) error {
	var probes strings.Builder
	for _, declaration := range l.nested {
		fmt.Fprintf(&probes, "%s;\n", declaration)
	}
	for _, f := range l.file.Functions {
		if l.undeclared[f] {
			fmt.Fprintf(&probes, "int (*unit_type_%s)();\n", f.Name)
		} else {
			fmt.Fprintf(&probes, "__typeof__(%s) *unit_type_%[1]s;\n", f.Name)
		}
		for i, p := range f.Params {
			if target := castTarget.FindStringSubmatch(l.casts[p]); target != nil && (target[1] == "" || l.file.Names[target[1]]) {
				fmt.Fprintf(&probes, "%s unit_cast_%d_%s;\n", l.casts[p], i, f.Name)
			}
		}
	}
	for _, v := range l.file.Variables {
		fmt.Fprintf(&probes, "__typeof__(%s) *unit_type_%[1]s;\n", v.Name)
	}
	probes.WriteString("int unit_type;\n") // or else an empty file has no debug information
	types, err := l.describe(ctx, probes.String())
	if err != nil {
		return err
	}
	for _, v := range l.file.Variables {
		v.Type = types["unit_type_"+v.Name].Elem
	}
	var old []*Function
	for _, f := range l.file.Functions {
		f.Type = types["unit_type_"+f.Name].Elem
		if len(f.Type.Params) == 0 && len(f.Params) > 0 && f.Own {
			old = append(old, f)
		}
	}
	if len(old) > 0 {
		l.readOldStyle(ctx, old)
	}
	for _, f := range l.file.Functions {
		for i, t := range f.Type.Params {
			if i == len(f.Params) { // it was declared through a typedef
				f.Params = append(f.Params, &Param{})
			}
			f.Params[i].Type = t
			if t.PointsTo(ctype.Void) {
				f.Params[i].CastTo = types[fmt.Sprintf("unit_cast_%d_%s", i, f.Name)]
			}
		}
	}
	return nil
}

// readOldStyle gives parameters to the types of functions that declare them after the parentheses.
// If that fails, they stay without.
func (l *loader) readOldStyle(ctx context.Context, functions []*Function) {
	var probes strings.Builder
	for _, f := range functions {
		var written []string
		for _, p := range f.Params {
			written = append(written, p.written)
		}
		fmt.Fprintf(&probes, "void (*unit_type_%s)(%s);\n", f.Name, strings.Join(written, ", "))
	}
	types, err := l.describe(ctx, probes.String())
	for _, f := range functions {
		if err == nil {
			f.Type.Params, f.Type.Variadic = types["unit_type_"+f.Name].Elem.Params, false
		}
	}
}

// describe returns the types of the variables that some code after the file defines.
func (l *loader) describe(ctx context.Context, code string) (map[string]*ctype.Type, error) {
	probe, object := filepath.Join(l.temp, "probe.i"), filepath.Join(l.temp, "probe.o")
	if err := os.WriteFile(probe, fmt.Appendf(nil, "%s\n%s", l.text, code), 0o600); err != nil {
		return nil, err
	}
	// Version 4 leaves _Atomic out, and LLDB's dialect gives the place of a bit-field in one number.
	debug := []string{"-gdwarf-4", "-glldb", "-fstandalone-debug", "-O0", "-c", probe, "-o", object}
	if _, err := l.clang.Run(ctx, l.file.LanguageFlags(), Lenient, debug); err != nil {
		return nil, err
	}
	return ctype.Variables(object)
}
