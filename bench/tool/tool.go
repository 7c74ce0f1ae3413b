// Package tool builds and runs the fuzzers that are compared.
package tool

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/task"
)

// Tool is a fuzzer with its settings.
type Tool interface {
	Name() string
	// Kind is the same for tools that can share a build.
	Kind() string
	// Compiler is what builds a harness or a program for the tool.
	Compiler() (Compiler, error)
	// Build returns a task's target for Run. It may write to dir.
	Build(ctx context.Context, t task.Task, dir string) (string, error)
	Run(ctx context.Context, target string, job Job) (Outcome, error)
	// Crashes matches the files in a job's folder in which the tool saves the inputs that crash.
	Crashes() string
}

// Job is one run of a tool.
type Job struct {
	// Dir is the folder for the run's output.
	Dir  string
	Time time.Duration
	Seed int
	// Bytes is nil if the target is a task.
	Bytes *Bytes
}

// Prepare makes the job's folder, without anything that an earlier benchmark left there.
func (j Job) Prepare() error {
	if err := os.RemoveAll(j.Dir); err != nil {
		return err
	}
	return os.MkdirAll(j.Dir, 0o755)
}

// Outcome is what a run left.
type Outcome struct {
	Tests      []score.Test
	Executions uint64
	Seconds    float64
	Memory     proc.Memory
	// Warnings say what went wrong without spoiling the run.
	Warnings []string
	// Summary is nil for a peer.
	Summary *Summary
}

// Rate returns executions a second.
func (o Outcome) Rate() float64 {
	if o.Seconds == 0 {
		return 0
	}
	return float64(o.Executions) / o.Seconds
}

var (
	variants = map[string]string{
		"fizz":       "",
		"fizz-paper": "--strategy paper",
		"fizz-spawn": "--executor spawn",
		"fizz-error": "--goal error",
	}
	customVariant = regexp.MustCompile(`^(\w[\w.-]*)=(.*)$`)
)

// Parse reads a comma-separated list of tools, in which NAME=FLAGS is fizz with those flags.
// FLAGS may contain commas: they reach to the next tool. They may begin with the folder of another fizz.
func Parse(list, fizz string, cache harness.Cache) ([]Tool, error) {
	var tools []Tool
	var open *Fizz
	for item := range strings.SplitSeq(list, ",") {
		item = strings.TrimSpace(item)
		flags, isVariant := variants[item]
		custom := customVariant.FindStringSubmatch(item)
		var next Tool
		switch {
		case item == "libfuzzer":
			next = LibFuzzer{cache}
		case item == "afl":
			next = AFL{cache}
		case isVariant:
			next = &Fizz{Label: item, Command: fizz, Flags: flags}
		case custom != nil:
			variant, err := customFizz(custom[1], fizz, custom[2])
			if err != nil {
				return nil, err
			}
			next = variant
		case open != nil:
			open.Flags += "," + item
			continue
		default:
			return nil, fmt.Errorf("unknown tool %q: use fizz, fizz-paper, fizz-spawn, fizz-error, libfuzzer, afl or NAME=FLAGS", item)
		}
		if slices.ContainsFunc(tools, func(t Tool) bool { return t.Name() == next.Name() }) {
			return nil, fmt.Errorf("two tools are named %s", next.Name())
		}
		tools, open = append(tools, next), nil
		if custom != nil {
			open, _ = next.(*Fizz)
		}
	}
	return tools, nil
}

func customFizz(name, command, flags string) (*Fizz, error) {
	if flags == "" || strings.HasPrefix(flags, "-") {
		return &Fizz{Label: name, Command: command, Flags: flags}, nil
	}
	folder, flags, _ := strings.Cut(flags, " -")
	if flags != "" {
		flags = "-" + flags
	}
	command, err := filepath.Abs(filepath.Join(folder, "fizz"))
	if err == nil {
		_, err = os.Stat(command)
	}
	if err != nil {
		return nil, fmt.Errorf("%s= must be followed by flags, or by a folder with a fizz: %w", name, err)
	}
	return &Fizz{Label: name, Command: command, Flags: flags}, nil
}
