package source

import (
	"context"
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/ctype"
)

// loader reads one file.
type loader struct {
	clang Clang
	// temp is a folder for the compiler's output.
	temp string
	file *File
	*expansion
	functions map[string]*Function
	variables map[string]*Variable
	// globals has the identities of the declarations of file-scope variables.
	globals map[string]bool
	// nested are the declarations that stand inside functions, and casts the types that void pointers get.
	nested []string
	casts  map[*Param]string
	// undeclared has the functions that are called without a declaration.
	undeclared map[*Function]bool
	// inDecision has the operators && and || that belong to a decision that has been noted.
	inDecision map[*Node]bool
	// mutants counts those so far, which the insertions make.
	mutants    int
	insertions []insertion
}

// Load reads a C file. It leaves some files in the folder temp.
func Load(ctx context.Context, clang Clang, path string, flags []string, temp string) (*File, error) {
	l := &loader{
		clang: clang, temp: temp, file: &File{Path: path, Flags: flags, Names: map[string]bool{}, Macros: map[string]bool{}},
		functions: map[string]*Function{}, variables: map[string]*Variable{}, globals: map[string]bool{},
		casts: map[*Param]string{}, undeclared: map[*Function]bool{}, inDecision: map[*Node]bool{},
	}
	root, err := l.parse(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot compile %s; fix the errors below, "+
			"or give clang the flags that it needs with -p or after --\n%w", path, err)
	}
	for _, n := range root.Inner {
		l.declare(n)
	}
	for _, n := range root.Inner {
		l.define(n)
	}
	l.dropUnused()
	if err := l.markSystem(ctx); err != nil {
		return nil, err
	}
	if err := l.readTypes(ctx); err != nil {
		return nil, fmt.Errorf("cannot read the types of %s: %w", path, err)
	}
	l.addErrno()
	l.addTargets()
	l.inheritUses()
	l.file.Mutated = l.mutated()
	return l.file, nil
}

var macroLine = regexp.MustCompile(`(?m)^#(?:define|undef) (\w+).*$`)

// parse reads the file after preprocessing, so that every node has a place in one text.
func (l *loader) parse(ctx context.Context) (*Node, error) {
	path, err := filepath.Abs(l.file.Path)
	if err != nil {
		return nil, err
	}
	text, err := l.clang.Run(ctx, l.file.Flags, Lenient, []string{"-E", "-dD", "-x", "c", path})
	if err != nil {
		return nil, err
	}
	for _, macro := range macroLine.FindAllSubmatch(text, -1) {
		l.file.Names[string(macro[1])], l.file.Macros[string(macro[1])] = true, true
	}
	l.expansion = newExpansion(macroLine.ReplaceAll(text, nil))
	expanded := filepath.Join(l.temp, "expanded.i")
	if err := os.WriteFile(expanded, l.text, 0o600); err != nil {
		return nil, err
	}
	return l.clang.Parse(ctx, expanded, l.file.LanguageFlags())
}

// LanguageFlags are those that still matter after preprocessing.
func (f *File) LanguageFlags() []string {
	return slices.DeleteFunc(slices.Clone(f.Flags), func(flag string) bool {
		return !strings.HasPrefix(flag, "-std=") && !strings.HasPrefix(flag, "-f") && !strings.HasPrefix(flag, "-m")
	})
}

// declare notes the names that a declaration brings into file scope.
func (l *loader) declare(n *Node) {
	switch n.Kind {
	case "FunctionDecl":
		if !n.IsImplicit {
			l.declareFunction(n)
		}
	case "VarDecl":
		l.declareVariable(n)
	case "EnumDecl", "RecordDecl":
		for _, child := range n.Inner {
			l.declare(child)
		}
		return
	case "FieldDecl", "IndirectFieldDecl":
		return
	}
	l.file.Names[n.Name] = true
}

func (l *loader) function(name string) *Function {
	if l.functions[name] == nil {
		l.functions[name] = &Function{Name: name, InlineOnly: true}
		l.file.Functions = append(l.file.Functions, l.functions[name])
	}
	return l.functions[name]
}

func (l *loader) declareFunction(n *Node) {
	f := l.function(n.Name)
	f.Static = f.Static || n.StorageClass == "static"
	f.InlineOnly = f.InlineOnly && n.Inline && n.StorageClass == ""
	f.System = f.System || l.origin(n.Range.Begin.Offset).system
	f.NoReturn = f.NoReturn || n.Child("C11NoReturnAttr") != nil || strings.HasSuffix(n.Type.QualType, "((noreturn))")
	f.Warns = f.Warns || n.Child("WarnUnusedResultAttr") != nil || n.Child("DeprecatedAttr") != nil
	if format := n.Child("FormatAttr"); format != nil {
		f.Formats = f.Formats || strings.Contains(l.spell(format), "printf")
	}
	f.Defined = f.Defined || n.Child("AliasAttr") != nil
	if n.Child("CompoundStmt") != nil {
		f.Defined, f.Own = true, l.inMainFile(n.Range.End.Offset)
		l.file.Functions = append(slices.DeleteFunc(l.file.Functions, func(g *Function) bool { return g == f }), f)
	}
	l.declareParams(f, n)
}

func (l *loader) declareVariable(n *Node) {
	l.globals[n.ID] = true
	if l.variables[n.Name] == nil {
		l.variables[n.Name] = &Variable{Name: n.Name}
		l.file.Variables = append(l.file.Variables, l.variables[n.Name])
	}
	v := l.variables[n.Name]
	v.Initialised = v.Initialised || n.Init != ""
	v.Defined = v.Defined || n.StorageClass != "extern" || n.Init != ""
}

func (l *loader) define(n *Node) {
	if body := n.Child("CompoundStmt"); n.Kind == "FunctionDecl" && body != nil {
		l.readBody(l.functions[n.Name], n, body)
	} else if n.Kind == "VarDecl" {
		reader := bodyReader{loader: l, body: &l.variables[n.Name].Initial}
		reader.read(n)
	}
}

// dropUnused leaves what the compiler makes code for, and what that code needs.
func (l *loader) dropUnused() {
	initialisers := &Function{}
	roots := []*Function{initialisers}
	for _, v := range l.file.Variables {
		if v.Defined {
			initialisers.Reads = append(initialisers.Reads, v)
		}
	}
	for _, f := range l.file.Functions {
		if f.Own || f.Defined && !f.Static && !f.System && !f.InlineOnly {
			roots = append(roots, f)
		}
	}
	used := l.file.Reach(roots...)
	l.file.Functions = slices.DeleteFunc(l.file.Functions, func(f *Function) bool { return !slices.Contains(used.Functions, f) })
	l.file.Variables = slices.DeleteFunc(l.file.Variables, func(v *Variable) bool { return !slices.Contains(used.Variables, v) })
}

// markSystem finds the C library's symbols, which a file may also declare by itself. Its variables
// are none of fizz's business.
func (l *loader) markSystem(ctx context.Context) error {
	path, err := l.clang.Run(ctx, []string{"-print-file-name=libc.so.6"})
	if err != nil {
		return err
	}
	libc, err := elf.Open(strings.TrimSpace(string(path)))
	if err != nil {
		return fmt.Errorf("cannot read the C library: %w; check the compiler with fizz doctor", err)
	}
	defer libc.Close()
	symbols, err := libc.DynamicSymbols()
	if err != nil {
		return err
	}
	for _, symbol := range symbols {
		if f := l.functions[symbol.Name]; f != nil && !f.Defined {
			f.System = true
		}
		if v := l.variables[symbol.Name]; v != nil && !v.Defined && elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT {
			l.forget(v)
		}
	}
	return nil
}

func (l *loader) forget(v *Variable) {
	same := func(other *Variable) bool { return other == v }
	l.file.Variables = slices.DeleteFunc(l.file.Variables, same)
	for _, f := range l.file.Functions {
		f.Reads, f.Writes = slices.DeleteFunc(f.Reads, same), slices.DeleteFunc(f.Writes, same)
	}
	for _, other := range l.file.Variables {
		other.Initial.Reads = slices.DeleteFunc(other.Initial.Reads, same)
	}
}

// addTargets gives each constant pointer that nothing defines a variable to point to, which a test can set.
func (l *loader) addTargets() {
	for _, v := range l.file.Variables {
		t := v.Type
		if v.Defined || !t.IsConst() || t.Kind != ctype.Pointer || !t.Elem.IsRecord() && !t.Elem.IsNumber() ||
			t.Elem.Size == 0 || t.Elem.Name == "" || t.Elem.Plain || l.file.Names[v.Name+"_target"] {
			continue
		}
		target := *t.Elem
		target.Const = false
		v.Target = &Variable{Name: v.Name + "_target", Type: &target}
		v.Initial.Reads = append(v.Initial.Reads, v.Target)
		l.file.Names[v.Target.Name] = true
		l.file.Variables = append(l.file.Variables, v.Target)
	}
}

// addErrno makes errno a variable of the functions that use it. The C library has it as a macro.
func (l *loader) addErrno() {
	location := l.functions["__errno_location"]
	if !slices.Contains(l.file.Functions, location) || !l.file.Macros["errno"] {
		return
	}
	errno := &Variable{Name: "errno", Type: ctype.Int, Defined: true, Initialised: true}
	l.file.Variables = append(l.file.Variables, errno)
	for _, f := range l.file.Functions {
		if slices.Contains(f.Uses, location) {
			f.Reads = append(f.Reads, errno)
		}
	}
}
