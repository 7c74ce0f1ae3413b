// Package build turns C and C++ sources into a target: it compiles, instruments and links them.
package build

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/build/cc"
	"fizz/server/build/toolchain"
)

// Options say what to build.
type Options struct {
	// Files are the C and C++ sources, and any objects and libraries to link with them.
	Files  []string
	Output string
	M32    bool
	// Task says that the program was given as a Test-Comp task, or with a property.
	Task bool
	// Sanitize holds names from sanitizer.All.
	Sanitize []string
	// Flags are the user's flags for clang, those for linking included.
	Flags []string
	// Clang and Lib are as for toolchain.Find; empty means the default.
	Clang, Lib string
	// Stderr receives notes and the tools' warnings; nil discards them.
	Stderr io.Writer
}

// builder is one build in progress.
type builder struct {
	*plan
	tools   *toolchain.Toolchain
	runtime []string // the flags that link it
	temp    string
	// tempAlias leads to temp too. LLVM would replace each percent sign in a temporary path.
	tempAlias string
	stderr    io.Writer
	// task says that the program uses a __VERIFIER_ name.
	task bool
	// harness says that it names a function of libFuzzer's interface.
	harness bool
	stubs   []Stub
}

// Run builds a target. The output file appears whole or not at all.
func Run(ctx context.Context, o Options) error {
	p, err := newPlan(o)
	if err != nil {
		return err
	}
	b := &builder{plan: p, stderr: o.Stderr}
	if b.stderr == nil {
		b.stderr = io.Discard
	}
	if b.tools, err = toolchain.Find(ctx, o.Clang, o.Lib); err != nil {
		return err
	}
	if slices.ContainsFunc(p.sources, includesHeader) {
		p.flags = append(p.flags, cc.HeaderFlag(b.tools))
	}
	if b.runtime, err = cc.ProgramFlags(b.tools, p.bits); err != nil {
		return err
	}
	// Beside the output, because a rename cannot cross file systems.
	if b.temp, err = os.MkdirTemp(filepath.Dir(operand(o.Output)), ".fizz-build-"); err != nil {
		return fmt.Errorf("cannot write %s: %w; choose another path with -o", o.Output, err)
	}
	defer os.RemoveAll(b.temp)
	b.temp = operand(b.temp)
	temp, err := os.Open(b.temp)
	if err != nil {
		return err
	}
	defer temp.Close()
	b.tempAlias = fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), temp.Fd())

	module, err := b.compile(ctx)
	if err != nil {
		return err
	}
	stubs, err := b.resolve(ctx, module)
	if err != nil {
		return err
	}
	module, optimised, err := b.instrument(ctx, module, stubs)
	if err != nil {
		return err
	}
	target, err := b.link(ctx, module, optimised)
	if err != nil {
		return err
	}
	return os.Rename(target, o.Output)
}

// includesHeader reports whether another compiler would have to find fizz.h for a source.
func includesHeader(source string) bool {
	text, _ := os.ReadFile(source) // the compiler will say what is wrong
	return bytes.Contains(text, []byte("fizz.h"))
}

// compile turns the sources into one module of unoptimised bitcode.
func (b *builder) compile(ctx context.Context) (string, error) {
	defaults := append(cc.SourceFlags(), cc.HeaderFlag(b.tools), "-fno-pie", "-fbracket-depth=1024",
		"-w", "-Wno-everything") // the latter also lifts what clang 16 made errors in old C
	defaults = append(defaults, b.AFLMacros()...)
	overrides := []string{"-O0", "-Xclang", "-disable-O0-optnone", "-emit-llvm", "-c"}
	if b.sanitized {
		// ASan must instrument once, after fizz's pass.
		overrides = append(overrides, "-Xclang", "-disable-llvm-passes")
	}
	var modules []string
	for i, source := range b.sources {
		module := b.path(fmt.Sprintf("%d.bc", i))
		clang := b.clang(ctx, defaults, b.flagsFor(source), overrides, []string{operand(source), "-o", module})
		if _, err := b.run(clang); err != nil {
			return "", b.diagnose(ctx, fmt.Errorf("cannot compile %s; fix the errors below, "+
				"or give clang the flags that it needs after --\n%w", source, err))
		}
		modules = append(modules, module)
	}
	if len(modules) == 1 {
		return modules[0], nil
	}
	whole := b.path("whole.bc")
	if _, err := b.run(b.command(ctx, b.tools.Link, append(modules, "-o", whole)...)); err != nil {
		return "", fmt.Errorf("cannot combine the sources; "+
			"check that only one of them defines each name\n%w", err)
	}
	return whole, nil
}

// fastModule is the file of the optimised bodies.
const fastModule = "fast.bc"

// instrument runs fizz's pass, which also defines the stubs. Where that is sound, it gives each
// function a second, optimised body in fastModule.
func (b *builder) instrument(
	ctx context.Context, module string, stubs []string,
) (instrumented string, optimised bool, err error) {
	lists, err := b.Environment()
	if err != nil {
		return "", false, err
	}
	instrumented = b.path("instrumented.bc")
	opt := b.command(ctx, b.tools.Opt, "-load-pass-plugin="+b.tools.Plugin, "-passes=fizz-program",
		module, "-o", instrumented)
	opt.Env = slices.Concat(opt.Env, lists,
		[]string{"FIZZ_FAST_MODULE=" + b.path(fastModule), "FIZZ_STUBS=" + strings.Join(stubs, ","), "FIZZ_SOURCES=" + strings.Join(b.sources, "\n")})
	verdict, err := b.run(opt)
	if err != nil {
		return "", false, fmt.Errorf("cannot instrument %s; unless the message below names a cause, "+
			"rebuild fizz with make and, if that does not help, report it as a bug in fizz\n%w", b.sources[0], err)
	}
	b.stubs = parseStubs(verdict)
	return instrumented, strings.HasSuffix(verdict, "optimised\n"), nil
}

func (b *builder) path(name string) string { return b.temp + "/" + name }
