package driver

import (
	"context"
	"debug/elf"
	"embed"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/build/cc"
	"fizz/server/build/toolchain"
	"fizz/server/unit/plan"
	"fizz/server/unit/source"
)

//go:embed c
var fixedSources embed.FS

// Sanitizers are the flags under which a test must pass.
var Sanitizers = []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}

// A mutant's overflow would not fail a test. These checks only keep it from ending the process.
var mutantSanitizers = []string{"-fsanitize=address,null,integer-divide-by-zero", "-fno-sanitize-recover=all"}

// Builder builds drivers.
type Builder struct {
	tools *toolchain.Toolchain
	// fixed are the linker's arguments for all that does not depend on a plan.
	fixed []string
	temp  string
}

// NewBuilder compiles what all drivers share. It keeps that and them in the folder temp.
func NewBuilder(ctx context.Context, tools *toolchain.Toolchain, temp string) (*Builder, error) {
	b := &Builder{tools: tools, temp: temp}
	if err := os.CopyFS(temp, fixedSources); err != nil {
		return nil, err
	}
	interpreter, err := b.compile(ctx, filepath.Join(temp, "c", "driver.c"), []string{"-O1"})
	if err != nil {
		return nil, err
	}
	entry, err := b.compile(ctx, filepath.Join(temp, "c", "entry.c"), cc.CompileFlags(tools))
	if err != nil {
		return nil, err
	}
	wraps, err := wrapFlags(interpreter)
	if err != nil {
		return nil, err
	}
	runtime, err := cc.ProgramFlags(tools, 64)
	b.fixed = slices.Concat([]string{interpreter, entry, "-no-pie"}, Sanitizers, wraps, runtime, []string{"-lm"})
	return b, err
}

func (b *Builder) compile(ctx context.Context, path string, flags []string) (object string, err error) {
	object = path + ".o"
	_, err = source.Clang(b.tools.Clang).Run(ctx, flags, source.Lenient, []string{"-fno-pie", "-c", path, "-o", object})
	return object, err
}

// Build makes the driver of a plan.
func (b *Builder) Build(ctx context.Context, p *plan.Plan) (*Driver, error) {
	code, err := filepath.Abs(p.File.Path)
	if err != nil {
		return nil, err
	}
	d, err := b.build(ctx, p, code, generate(p, true), slices.Concat(cc.CompileFlags(b.tools), p.File.Flags, Sanitizers))
	if err != nil {
		return nil, fmt.Errorf("cannot build a driver for %s; unless the message below names a cause, "+
			"such as a mistake in --assume, report it as a bug in fizz\n%w", p.File.Path, err)
	}
	return d, nil
}

// BuildMutated makes a driver that has the code's mutants, and does not trace it.
func (b *Builder) BuildMutated(ctx context.Context, p *plan.Plan) (*Driver, error) {
	code := filepath.Join(b.temp, "mutated.c")
	if err := os.WriteFile(code, p.File.Mutated, 0o600); err != nil {
		return nil, err
	}
	return b.build(ctx, p, code, generate(p, false), slices.Concat(p.File.LanguageFlags(), mutantSanitizers))
}

func (b *Builder) build(ctx context.Context, p *plan.Plan, code, generated string, flags []string) (*Driver, error) {
	folder, err := os.MkdirTemp(b.temp, "driver-")
	if err != nil {
		return nil, err
	}
	path, output := filepath.Join(folder, "generated.c"), filepath.Join(folder, "driver")
	if err := os.WriteFile(path, []byte(generated), 0o600); err != nil {
		return nil, err
	}
	object, err := b.compile(ctx, path, append(flags,
		"-O0", "-ftrivial-auto-var-init=pattern", "-fsanitize-address-use-after-return=never", "-fno-common",
		"-include", filepath.Join(b.temp, "c", "driver.h"), `-DUNIT_CODE="`+code+`"`))
	if err != nil {
		return nil, err
	}
	if err := checkStubbed(p, object); err != nil {
		return nil, err
	}
	if _, err := source.Clang(b.tools.Clang).Run(ctx, []string{object, "-o", output}, b.fixed); err != nil {
		return nil, err
	}
	return open(ctx, p, output)
}

func symbolsOf(path string) ([]elf.Symbol, error) {
	file, err := elf.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Symbols()
}

// checkStubbed makes sure that no call got past the macros that redirect it.
func checkStubbed(p *plan.Plan, object string) error {
	all, err := symbolsOf(object)
	for _, symbol := range all {
		if symbol.Section == elf.SHN_UNDEF && slices.ContainsFunc(p.Stubs, func(s *plan.Stub) bool { return s.Name == symbol.Name }) {
			return fmt.Errorf("the code undefines the macro that replaces %s, or takes that function's address, "+
				"so tests would really call it; remove that use", symbol.Name)
		}
	}
	return err
}

func wrapFlags(object string) (flags []string, err error) {
	all, err := symbolsOf(object)
	for _, symbol := range all {
		if name, wraps := strings.CutPrefix(symbol.Name, "__wrap_"); wraps {
			flags = append(flags, "-Wl,--wrap="+name)
		}
	}
	return flags, err
}
