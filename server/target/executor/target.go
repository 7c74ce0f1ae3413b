package executor

import (
	"context"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"fizz/server/build"
	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/sanitizer"
	"fizz/server/target/trace"
)

// Kind is a way to run inputs.
type Kind string

// Auto picks InProcess where that is sound, and Fork otherwise.
const (
	Auto      Kind = "auto"
	InProcess Kind = "inprocess" // one process, reset between inputs
	Fork      Kind = "fork"      // a copy of a process that has not run the program, for each input
	// These two take none of fizz's shortcuts, so they show what the program does without fizz.
	Judge Kind = "judge" // as Fork
	Spawn Kind = "spawn" // a new process for each input
	// Shown takes none either. It runs a harness in one process, and passes on what that writes.
	Shown Kind = "shown"
)

// Command says how to run a target.
type Command struct {
	Path string
	// Args reach the target as they are, but that InputMark stands for the input file.
	Args []string
	// Folder, unless empty, is the absolute path of where it runs, in place of a scratch folder.
	Folder string
	// InputName, unless empty, is the name of the file that InputMark stands for.
	InputName string
	// InputArgs makes the input its command line, and confines it to its scratch folder.
	InputArgs bool
	// Harness is what the user has said about a harness.
	Harness HarnessOptions
	// Stdout and Stderr are those of a Shown executor's process. Nil discards.
	Stdout, Stderr *os.File
	// Task says that Test-Comp's rules apply to it, whatever it is made of.
	Task bool
	// WantsExits makes a run novel if it gives up at a new place.
	WantsExits bool
	// WantsHangs makes many of the runs that are cut short novel, so that they can get a full run.
	WantsHangs bool
}

// Target is an executable that fizz built.
type Target struct {
	Program *program.Program
	Source  trace.Source
	// CustomMutator and CrossOver say that the harness defines LLVMFuzzerCustomMutator and
	// LLVMFuzzerCustomCrossOver.
	CustomMutator, CrossOver bool
	// TestComp says that Test-Comp's rules apply, under which abort is an ordinary end.
	TestComp bool
	// Sanitizers are those whose runtimes it has.
	Sanitizers sanitizer.Runtime
	// EntryInstrumented says that fizz compiled its main or its harness.
	EntryInstrumented bool
	// WarningsAtStart is what it wrote before its first run, if UBSan reported anything then.
	WarningsAtStart []byte

	command     Command
	path        string
	staging     staging
	settings    sanitizer.Settings
	entry       entry
	static      bool
	clock       bool
	startTime   time.Duration
	canSnapshot bool
	// libraries are loaded before the first run. seen also has those that runs have loaded since.
	libraries []string
	seen      *libraries
	learned   *learned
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

// Load is Open for a target with nothing but arguments.
func Load(ctx context.Context, path string, args []string) (*Target, error) {
	return Open(ctx, Command{Path: path, Args: args})
}

// Open starts the target to read its tables.
func Open(ctx context.Context, c Command) (*Target, error) {
	if err := Check(c.Path); err != nil {
		return nil, err
	}
	if err := c.checkInputArgs(); err != nil {
		return nil, err
	}
	absolute, err := filepath.Abs(c.Path)
	if err != nil {
		return nil, err
	}
	file, err := elf.Open(absolute)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	c.Task = c.Task || build.IsTask(absolute)
	t := &Target{command: c, path: absolute, Sanitizers: sanitizer.Detect(file), seen: &libraries{}, learned: &learned{}}
	t.static = !slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP })
	if c.Folder == "" {
		t.staging = stage(c.Args, c.inputName())
	}
	return t.Reload(ctx)
}

// describe starts the target, and a harness a second time, since only then is it initialised.
func (t *Target) describe(ctx context.Context) error {
	region, err := abi.NewRegion()
	if err != nil {
		return err
	}
	defer region.Close() //nolint:errcheck // nothing is left to lose
	for {
		setup := t.place(abi.Setup{Describe: true, Libraries: t.libraries})
		if t.Source == trace.Harness {
			setup.Source = trace.Harness
		}
		began := time.Now()
		p, hello, err := start(ctx, t, region, setup, detail{})
		if err != nil && t.entersMain() && ctx.Err() == nil {
			err = t.missEntry(region.NewLibrary(), err)
			if err == nil {
				continue
			}
		}
		if err != nil {
			return err
		}
		t.startTime = time.Since(began)
		stderr := p.stop()
		if hello.WarnedAtStart {
			t.WarningsAtStart = stderr
		}
		if t.Program, err = program.Parse(region.Output(), hello); err != nil {
			return fmt.Errorf("cannot use %s: %w", t.path, err)
		}
		if t.command.InputArgs {
			if err := t.checkTakesArguments(hello); err != nil {
				return err
			}
			t.Source = trace.Args
		} else if setup.Source != trace.Harness {
			t.entry = t.entryOf(hello)
			t.Source = t.source(hello)
		}
		t.CustomMutator = t.Source == trace.Harness && hello.Mutator
		t.CrossOver = t.Source == trace.Harness && hello.CrossOver
		t.TestComp, t.EntryInstrumented = t.command.Task || hello.Error, hello.Entry
		t.clock, t.settings = hello.Clock, region.SanitizerSettings()
		t.canSnapshot = hello.CanSnapshot
		if hello.Threads {
			t.learned.change(func(l *lessons) { l.startsThreads = true })
		}
		if t.Source != trace.Harness || setup.Source == trace.Harness {
			return nil
		}
	}
}

// WantsExits reports whether giving up is a finding; see Command.
func (t *Target) WantsExits() bool { return t.command.WantsExits }

// StartTime is how long the target took to start.
func (t *Target) StartTime() time.Duration { return t.startTime }

// Unstaged are the arguments that name more than can be copied into a scratch folder.
func (t *Target) Unstaged() []string { return t.staging.tooLarge }

// Path is the target's absolute path.
func (t *Target) Path() string { return t.path }

// Choose resolves Auto, and refuses InProcess for a program that no reset can restore.
func (t *Target) Choose(kind Kind) (Kind, error) {
	whyNot := t.WhyNotInProcess()
	switch {
	case kind == InProcess && whyNot != "":
		return "", fmt.Errorf("%s cannot run in-process, because %s; use --executor fork", t.path, whyNot)
	case kind != Auto:
		return kind, nil
	case whyNot == "":
		return InProcess, nil
	default:
		return Fork, nil
	}
}
