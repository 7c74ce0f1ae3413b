// Package replay runs saved inputs, each in a new process, and tells a person what happened.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"fizz/server/build/files"
	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/search/corpus"
	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// The time limits of a run, unless the user gives one. An input that was saved as a hang gets less,
// because it is expected to use up whatever it gets.
const (
	defaultTime = 10 * time.Second
	hangTime    = time.Second
)

// Options say what to run.
type Options struct {
	Target string
	Args   []string
	// Cwd, unless empty, is the absolute path of the folder that the target runs in.
	Cwd string
	// InputName, InputArgs and Harness are as in executor.Command. A finding, and an output folder,
	// says for itself whether its inputs are command lines.
	InputName string
	InputArgs bool
	Harness   executor.HarnessOptions
	FailOn    triage.FailOn
	// Time and Memory bound one run; 0 means the default.
	Time   time.Duration
	Memory int64
	Known  triage.Known
}

// Player runs inputs on one target. It is for one goroutine.
type Player struct {
	options  Options
	target   *executor.Target
	examiner *triage.Examiner
	reader   *corpus.Reader
	// commandLines says of each corpus folder whether its campaign had --input-args.
	commandLines map[string]bool
}

// Outcome is what one input did.
type Outcome struct {
	*triage.Run
	Name   string
	Source trace.Source
	// Given is the whole input, of which the run may have read less.
	Given []byte
	Time  time.Duration // the limit
	// Lacks holds the target's arguments that a finding was saved with. It is set only if this run had
	// no arguments and showed no bug.
	Lacks string
	// Unrepeated says that the input is that of a finding which no new process has shown.
	Unrepeated bool
	// Arguments is set if the input is a command line.
	Arguments *string
	// FailedAllocations are those of the run, and SavedFailures counts those of the input's finding.
	FailedAllocations []output.FailedAllocation
	SavedFailures     int
}

// Fails reports whether the run shows a finding that is not known.
func (o *Outcome) Fails() bool {
	return slices.ContainsFunc(o.Bugs, func(b triage.Bug) bool { return b.Fails() })
}

// Open starts the target.
func Open(ctx context.Context, o Options) (*Player, error) {
	target, err := executor.Open(ctx, executor.Command{
		Path: o.Target, Args: o.Args, Folder: o.Cwd, InputName: o.InputName, InputArgs: o.InputArgs, Harness: o.Harness,
		WantsExits: o.FailOn.Has(output.KindExit),
	})
	if err != nil {
		return nil, err
	}
	p := &Player{options: o, commandLines: map[string]bool{}}
	return p, p.use(ctx, target)
}

func (p *Player) use(ctx context.Context, target *executor.Target) error {
	examiner, err := triage.NewExaminer(ctx, target)
	if err != nil {
		return err
	}
	if p.examiner != nil {
		err = p.Close()
	}
	p.target, p.examiner, p.reader = target, examiner, corpus.NewReader(target.Source, examiner, p.limits(defaultTime))
	return err
}

// Close ends the target.
func (p *Player) Close() error { return p.examiner.Close() }

// List returns the inputs in files and folders.
func (p *Player) List(paths []string) ([]corpus.Entry, error) {
	return corpus.List(p.target.Source, paths...)
}

func (p *Player) limits(limit time.Duration) trace.Limits {
	return trace.Limits{
		Bytes: abi.MaxBytes, Time: cmp.Or(p.options.Time, limit), Memory: cmp.Or(p.options.Memory, trace.DefaultLimits.Memory),
	}
}

// Play runs one input. The error is a corpus.BadInput if only this one cannot be used.
func (p *Player) Play(ctx context.Context, e corpus.Entry) (*Outcome, error) {
	saved := savedFinding(e.Name)
	if err := p.passAsArguments(ctx, p.isCommandLine(e.Name, &saved)); err != nil {
		return nil, err
	}
	for {
		outcome, err := p.play(e, &saved)
		if !errors.Is(err, executor.ErrNewLibrary) {
			return outcome, err
		}
		target, err := p.target.Reload(ctx)
		if err != nil {
			return nil, err
		}
		if err := p.use(ctx, target); err != nil {
			return nil, err
		}
	}
}

// isCommandLine says how an input is to be passed. Passed in another way, it would show nothing.
func (p *Player) isCommandLine(input string, saved *output.Finding) bool {
	if saved.Name != "" {
		return saved.Arguments != nil
	}
	folder := filepath.Dir(input)
	if p.options.InputArgs || filepath.Base(folder) != output.CorpusFolder {
		return p.options.InputArgs
	}
	_, known := p.commandLines[folder]
	if !known {
		summary, err := output.ReadSummary(filepath.Dir(folder))
		p.commandLines[folder] = err == nil && summary.Input == trace.Args.String()
	}
	return p.commandLines[folder]
}

// passAsArguments opens the target again, unless it takes its input in that way already.
func (p *Player) passAsArguments(ctx context.Context, wanted bool) error {
	command := p.target.Command()
	if command.InputArgs == wanted {
		return nil
	}
	command.InputArgs = wanted
	target, err := executor.Open(ctx, command)
	if err != nil {
		return err
	}
	return p.use(ctx, target)
}

func (p *Player) play(e corpus.Entry, saved *output.Finding) (*Outcome, error) {
	input, err := p.reader.Read(e)
	if err != nil {
		return nil, err
	}
	limits := p.limits(defaultTime)
	if e.Hang {
		limits = p.limits(hangTime)
	}
	var inputs triage.Sequence
	for _, path := range saved.EarlierIn(filepath.Dir(e.Name)) {
		earlier, err := files.Read(path, abi.MaxBytes)
		if err != nil {
			return nil, fmt.Errorf("cannot read an input that %s needs before it: %w", e.Name, err)
		}
		inputs = append(inputs, earlier)
	}
	inputs = append(inputs, input)
	if limits.Failures, err = p.examiner.FindFailures(saved, inputs, limits); err != nil {
		return nil, err
	}
	run, err := p.examiner.Examine(inputs, limits)
	if err != nil {
		return nil, err
	}
	for i := range run.Bugs {
		b := &run.Bugs[i]
		b.Known, b.FailOn = p.options.Known.Has(&b.Finding), p.options.FailOn.Has(b.Kind)
	}
	o := &Outcome{Run: run, Name: e.Name, Source: p.target.Source, Given: input, Time: limits.Time}
	o.Arguments = p.examiner.Arguments(input)
	o.FailedAllocations, o.SavedFailures = p.examiner.FailedAllocations(&run.Result), len(saved.FailedAllocations)
	if len(run.Bugs) == 0 && len(p.options.Args) == 0 {
		o.Lacks = savedArguments(saved)
	}
	o.Unrepeated = saved.Unrepeated && len(run.Bugs) == 0
	return o, nil
}

// savedFinding is zero unless the input is a finding's.
func savedFinding(input string) output.Finding {
	name := filepath.Base(input)
	if name != output.InputFile && name != output.TestFile {
		return output.Finding{}
	}
	saved, err := output.ReadFindings(filepath.Join(filepath.Dir(input), output.DescriptionFile))
	if err != nil || len(saved) != 1 {
		return output.Finding{}
	}
	return saved[0]
}

// afterInput matches the end of a finding's command, whose paths may be those of another machine.
var afterInput = regexp.MustCompile(`(?s)/` + output.InputFile + `'? (-- .*)`)

func savedArguments(saved *output.Finding) string {
	m := afterInput.FindStringSubmatch(saved.Replay)
	if m != nil {
		return m[1]
	}
	return ""
}
