package build

import (
	"context"
	"fmt"
	"os"
	"slices"

	"fizz/server/build/cc"
)

// largeTask is the size of bitcode above which the default code generator is too slow: on one
// huge function its register allocator takes 21 s, where the basic one takes 2.5 s.
const largeTask = 256 << 10

// link generates code for the module and links it with the runtime.
func (b *builder) link(ctx context.Context, module string, optimised bool) (string, error) {
	label := b.path("program.s")
	if err := b.writeLabel(label); err != nil {
		return "", err
	}
	target := b.path("target")
	args := []string{"-O0", module, label, "-o", target}
	if b.harness {
		args = append(args, cc.BuilderFlags()...)
	}
	if optimised {
		object, err := b.compileFastBodies(ctx)
		if err != nil {
			return "", fmt.Errorf("cannot generate code for %s; check the flags after --\n%w", b.sources[0], err)
		}
		args = append(args, object)
	}
	if _, err := b.run(b.clang(ctx, args, b.libraries())); err != nil {
		return "", b.diagnose(ctx, fmt.Errorf("cannot link %s; name all its source files, "+
			"and its libraries after --, as in: -- -lz\n%w", b.sources[0], err))
	}
	return target, nil
}

func (b *builder) compileFastBodies(ctx context.Context) (object string, err error) {
	module, flags := b.path(fastModule), append([]string{"-fno-pie", "-c"}, b.compileFlags...)
	if b.sanitized {
		// ASan is one of the passes that fastCode turns off, and at -O0 the only one that runs.
		checked := b.path("checked.bc")
		if _, err := b.run(b.clang(ctx, flags, []string{"-O0", "-emit-llvm", module, "-o", checked})); err != nil {
			return "", err
		}
		module = checked
	}
	object = b.path("fast.o")
	_, err = b.run(b.clang(ctx, flags, b.fastCode(module), []string{module, "-o", object}))
	return object, err
}

// fastCode returns the flags that optimise code generation and nothing else.
func (b *builder) fastCode(module string) []string {
	flags := []string{"-O1", "-Xclang", "-disable-llvm-passes"}
	if !b.task {
		// Merged, two faults that look alike would be one finding.
		return append(flags, "-mllvm", "-enable-tail-merge=false")
	}
	if info, err := os.Stat(module); err == nil && info.Size() > largeTask {
		flags = append(flags, "-mllvm", "-regalloc=basic")
	}
	return flags
}

// libraries are the arguments that follow the program in a link.
func (b *builder) libraries() []string {
	flags := slices.Concat([]string{"-fno-pie", "-no-pie"}, b.linkFlags, b.runtime, []string{"-lm"})
	if slices.ContainsFunc(b.sources, cxxSource.MatchString) {
		flags = append(flags, "--driver-mode=g++")
	}
	return flags
}
