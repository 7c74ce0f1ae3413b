package executor

import (
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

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
	threaded  bool
	sanitizer abi.Code
	// libraries are loaded before the first run. seen also has those that runs have loaded since.
	libraries []string
	seen      *libraries
}

// Check refuses a file that this version of fizz did not build, without running it.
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
	section := file.Section(abi.VersionSection)
	if section == nil {
		return fmt.Errorf("%s was not built by fizz, so it cannot report its comparisons; %s", path, remedy)
	}
	var version uint32
	if binary.Read(section.Open(), file.ByteOrder, &version) != nil || version != abi.Version {
		return fmt.Errorf("cannot use %s: %w", path, abi.ErrVersion)
	}
	if unix.Access(path, unix.X_OK) != nil {
		return fmt.Errorf("%s may not be executed; allow it with chmod +x, or move it off a noexec file system", path)
	}
	return nil
}

// Load starts the target to read its tables. Among args, InputMark stands for the input file.
func Load(ctx context.Context, path string, args []string) (*Target, error) {
	if err := Check(path); err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	return (&Target{path: absolute, args: args, seen: &libraries{}}).Reload(ctx)
}

// describe starts the target until it learns nothing that would change how it starts.
func (t *Target) describe(ctx context.Context) error {
	region, err := abi.NewRegion()
	if err != nil {
		return err
	}
	defer region.Close() //nolint:errcheck // nothing is left to lose
	for {
		setup := abi.Setup{Describe: true, InitializeLate: t.initializesLate(), Libraries: t.libraries}
		if t.Source == trace.Harness {
			setup.Source = trace.Harness
		}
		p, hello, err := start(ctx, t, region, setup, false)
		if err != nil {
			return err
		}
		p.stop()
		if t.Program, err = program.Parse(region.Output(), hello); err != nil {
			return fmt.Errorf("cannot use %s: %w", t.path, err)
		}
		if setup.Source != trace.Harness {
			t.Source = t.source(hello)
		}
		t.threaded = t.threaded || hello.Threads
		t.CustomMutator = t.Source == trace.Harness && hello.Mutator
		if hello.Sanitizer {
			t.sanitizer = sanitizerCode(t.path)
		}
		if t.Source != trace.Harness || setup.Source == trace.Harness && setup.InitializeLate == t.threaded {
			return nil
		}
	}
}

// Path is the target's absolute path.
func (t *Target) Path() string { return t.path }

// Choose resolves Auto, and refuses InProcess for a program that a reset cannot restore.
func (t *Target) Choose(kind Kind) (Kind, error) {
	inProcess := t.Source == trace.Harness || t.resettable()
	switch {
	case kind == InProcess && !inProcess:
		return "", fmt.Errorf("%s cannot run in-process, because a reset cannot undo its use of: %s; use --executor fork",
			t.path, strings.Join(t.Obstacles(), ", "))
	case kind != Auto:
		return kind, nil
	case inProcess:
		return InProcess, nil
	default:
		return Fork, nil
	}
}
