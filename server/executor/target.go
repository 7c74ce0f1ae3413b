package executor

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"fizz/server/abi"
	"fizz/server/program"
	"fizz/server/trace"
)

// Kind is a way to run inputs.
type Kind string

// Auto picks InProcess where that is sound, and Fork otherwise.
const (
	Auto      Kind = "auto"
	InProcess Kind = "inprocess" // one process, reset between inputs
	Fork      Kind = "fork"      // a copy of a process that has not run the program, for each input
	Spawn     Kind = "spawn"     // a new process for each input
)

// Target is an executable that fizz built.
type Target struct {
	Program *program.Program
	Source  trace.Source
	// CustomMutator says that the harness defines LLVMFuzzerCustomMutator.
	CustomMutator bool

	path string
	args []string
	// threaded says that the target has started threads before its first run.
	threaded bool
}

// ErrNewLibrary ends a batch in which the target loaded an instrumented library that Program lacks.
// Target.Reload returns a target that has it, and whose sites have other numbers.
var ErrNewLibrary = errors.New("the target loaded another instrumented library")

// Reload starts the target again, with every library that it has been seen to load.
func (t *Target) Reload(ctx context.Context) (*Target, error) { return Load(ctx, t.path, t.args) }

// Check refuses a file that fizz did not build, without running it.
func Check(path string) error {
	const remedy = "make a target with: fizz build -o TARGET FILE.c"
	file, err := elf.Open(path)
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return fmt.Errorf("cannot read the target: %w; %s", err, remedy)
	}
	if err != nil {
		return fmt.Errorf("%s is not an executable; %s, or build and fuzz at once with: fizz run FILE.c", path, remedy)
	}
	defer file.Close() //nolint:errcheck // only read
	if file.Section(".fizz.abi") == nil {
		return fmt.Errorf("%s was not built by fizz, so it cannot report its comparisons; %s", path, remedy)
	}
	return nil
}

// Load starts the target once, to read its tables.
func Load(ctx context.Context, path string, args []string) (*Target, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	t := &Target{path: absolute, args: args}
	if err = t.describe(ctx); err == nil && t.Source == trace.Harness {
		err = t.describe(ctx) // now with LLVMFuzzerInitialize
	}
	if err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Target) describe(ctx context.Context) error {
	region, err := abi.NewRegion()
	if err != nil {
		return err
	}
	defer region.Close() //nolint:errcheck // nothing is left to lose
	p, hello, err := start(ctx, t, region, abi.Setup{Describe: true, Source: t.Source})
	if err != nil {
		return err
	}
	p.stop()
	if t.Program, err = program.Parse(region.Output(), hello); err != nil {
		return fmt.Errorf("cannot use %s: %w", t.path, err)
	}
	t.Source, t.threaded = t.source(hello), hello.Threads
	t.CustomMutator = t.Source == trace.Harness && hello.Mutator
	return nil
}

// Path is the target's absolute path.
func (t *Target) Path() string { return t.path }

// Choose resolves Auto, and refuses InProcess for a program that a reset cannot restore.
func (t *Target) Choose(kind Kind) (Kind, error) {
	inProcess := t.Source == trace.Harness || t.resettable()
	switch {
	case kind == InProcess && !inProcess:
		return "", fmt.Errorf("%s cannot run in-process, because a reset cannot undo its use of: %s; use --executor fork",
			t.path, strings.Join(t.Program.Obstacles, ", "))
	case kind != Auto:
		return kind, nil
	case inProcess:
		return InProcess, nil
	default:
		return Fork, nil
	}
}
