// Package driver runs planned tests on the code under test, with fizz's instrumentation and under
// ASan and UBSan. One driver serves all the functions of a file.
package driver

import (
	"context"
	"debug/elf"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/build/cc"
	"fizz/server/build/toolchain"
	"fizz/server/target/executor"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
	"fizz/server/target/trace"
	"fizz/server/unit/plan"
	"fizz/server/unit/source"
)

var (
	//go:embed c/driver.c
	fixedSource []byte
	//go:embed c/driver.h
	header []byte
)

// Sanitizers are the flags under which a test must pass.
var Sanitizers = []string{"-fsanitize=address,undefined", "-fno-sanitize-recover=all"}

// Driver is a built driver. It may be used concurrently.
type Driver struct {
	Plan    *plan.Plan
	Program *program.Program

	target *executor.Target
	// saySite is the site through which the driver talks.
	saySite     uint32
	symbols     symbols.Table
	loadAddress uint64
	constants   []Block
	// functions has the names of the functions by their addresses.
	functions map[uint64]string
}

// Build makes the driver of a plan in the folder temp, which must outlive it.
func Build(ctx context.Context, tools *toolchain.Toolchain, p *plan.Plan, temp string) (*Driver, error) {
	path := filepath.Join(temp, "driver")
	if err := compile(ctx, tools, p, temp, path); err != nil {
		return nil, fmt.Errorf("cannot build a driver for %s; unless the message below names a cause, "+
			"report it as a bug in fizz\n%w", p.File.Path, err)
	}
	target, err := executor.Load(ctx, path, nil)
	if err != nil {
		return nil, err
	}
	d := &Driver{Plan: p, Program: target.Program, target: target}
	site := slices.IndexFunc(d.Program.Sites, func(s program.Site) bool { return s.Function == sayer })
	if site < 0 {
		return nil, errors.New("the driver is not instrumented; remove any flag for coverage or exclusions after --")
	}
	d.saySite = uint32(site)
	return d, d.readConstants(path)
}

func compile(ctx context.Context, tools *toolchain.Toolchain, p *plan.Plan, temp, output string) error {
	in := func(name string) string { return filepath.Join(temp, name) }
	code, err := filepath.Abs(p.File.Path)
	if err != nil {
		return err
	}
	for name, text := range map[string][]byte{"driver.h": header, "driver.c": fixedSource, "generated.c": []byte(generate(p))} {
		if err := os.WriteFile(in(name), text, 0o600); err != nil {
			return err
		}
	}
	clang, common := source.Clang(tools.Clang), slices.Concat(source.Lenient, []string{"-fno-pie", "-c"})
	if _, err := clang.Run(ctx, common, []string{"-O1", in("driver.c"), "-o", in("driver.o")}); err != nil {
		return err
	}
	if _, err := clang.Run(ctx, cc.CompileFlags(tools), p.File.Flags, common, Sanitizers, []string{
		"-O0", "-ftrivial-auto-var-init=pattern", "-fsanitize-address-use-after-return=never", "-fno-common",
		`-DUNIT_CODE="` + code + `"`, in("generated.c"), "-o", in("generated.o"),
	}); err != nil {
		return err
	}
	if err := checkStubbed(p, in("generated.o")); err != nil {
		return err
	}
	wraps, err := wrapFlags(in("driver.o"))
	if err != nil {
		return err
	}
	runtime, err := cc.ProgramFlags(tools, 64)
	if err != nil {
		return err
	}
	_, err = clang.Run(ctx, Sanitizers, []string{"-no-pie", in("generated.o"), in("driver.o"), "-o", output}, wraps, runtime, []string{"-lm"})
	return err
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

// readConstants reads what pointers to string literals and to functions lead to.
func (d *Driver) readConstants(path string) error {
	file, err := elf.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if first := slices.IndexFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_LOAD }); first >= 0 {
		d.loadAddress = file.Progs[first].Vaddr
	}
	for _, name := range []string{".rodata", ".data.rel.ro"} {
		if section := file.Section(name); section != nil {
			data, err := section.Data()
			if err != nil {
				return err
			}
			d.constants = append(d.constants, Block{At: section.Addr, Size: len(data), Data: data, State: Constant})
		}
	}
	all, err := file.Symbols()
	d.functions = map[uint64]string{}
	for _, symbol := range all {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC {
			d.functions[symbol.Value] = symbol.Name
		}
	}
	return err
}

// Place returns the source of an instruction of the driver.
func (d *Driver) Place(code uint64) symbols.Frame {
	return d.symbols.Resolve(trace.Frame{Object: d.target.Path(), Address: code})[0]
}
