package tool

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/task"
)

// AFL is AFL++ with cmplog. Debian builds it for 64 bits only.
type AFL struct{ Cache harness.Cache }

const aflCmplog = "AFL_LLVM_CMPLOG=1"

var (
	aflEnvironment = []string{
		"env", "AFL_NO_UI=1", "AFL_NO_AFFINITY=1", "AFL_SKIP_CPUFREQ=1", "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
		"AFL_FAST_CAL=1",
	}
	aflExecutions = regexp.MustCompile(`execs_done\s*: (\d+)`)
)

// Name implements Tool.
func (AFL) Name() string { return "afl" }

// Kind implements Tool.
func (a AFL) Kind() string { return a.Name() }

// Build implements Tool.
func (a AFL) Build(ctx context.Context, t task.Task, _ string) (string, error) {
	dir, err := a.Cache.Build(ctx, t, aflRecipe(t))
	return filepath.Join(dir, "target"), err
}

// aflRecipe makes the cmplog build the ordinary target too, because afl-fuzz 4.04c starts that in
// place of the program after -c. Idle hooks cost a test each, which is nothing beside a fork.
func aflRecipe(t task.Task) harness.Recipe {
	compiler := []string{"env", "AFL_QUIET=1", "AFL_DONT_OPTIMIZE=1", aflCmplog, "afl-clang-fast"}
	return harness.Recipe{
		Commands: [][]string{
			slices.Concat(compiler, []string{"-c", "-o", "task.o"}, t.Source()),
			isolate("task.o", endings...),
			compileHarness(t, "-m64", "c/afl.c"),
			slices.Concat(compiler, []string{"-no-pie", "task.o", "harness.o", "-lm", "-o", "target"}),
		},
		Keep: []string{"target"},
	}
}

// Run implements Tool.
func (AFL) Run(ctx context.Context, target string, job Job) (Outcome, error) {
	if job.Bytes != nil {
		return runAFLOnBytes(ctx, target, job)
	}
	candidates := seeds(job.Seed)
	survivors := slices.DeleteFunc(slices.Clone(candidates), func(input []byte) bool {
		return !survives(ctx, job.Dir, target, input)
	})
	if len(survivors) == 0 {
		o := Outcome{Warnings: []string{"every seed crashes, so only the seeds are scored"}}
		for _, input := range candidates {
			o.Tests = append(o.Tests, score.Test{Data: input})
		}
		return o, ctx.Err()
	}
	// Zero padding makes most of an input look idle, and cmplog cannot patch bytes that are trimmed.
	command := slices.Concat(aflEnvironment, []string{
		"AFL_DISABLE_TRIM=1", "afl-fuzz", "-G", fmt.Sprint(maxInput), "-l", "2", "-t", "1000", "-c", target,
	})
	return runAFL(ctx, job, survivors, command, target)
}

func runAFL(ctx context.Context, job Job, seeds [][]byte, command []string, target ...string) (Outcome, error) {
	in, out := filepath.Join(job.Dir, "seeds"), filepath.Join(job.Dir, "out")
	if err := writeSeeds(in, seeds); err != nil {
		return Outcome{}, err
	}
	start := time.Now()
	args := slices.Concat(command, []string{"-i", in, "-o", out, "-s", fmt.Sprint(job.Seed), "--"}, target)
	usage, err := proc.Measure(ctx, job.Dir, job.Time, syscall.SIGINT, args...)
	if err != nil {
		return Outcome{}, err
	}
	out = filepath.Join(out, "default")
	stats, _ := os.ReadFile(filepath.Join(out, "fuzzer_stats"))
	executions := aflExecutions.FindSubmatch(stats)
	o := Outcome{Seconds: usage.Elapsed.Seconds(), Memory: usage.Memory}
	if executions == nil || !usage.Stopped {
		o.Warnings = append(o.Warnings, "did not fuzz to the end, see "+filepath.Join(job.Dir, "log"))
	}
	if executions != nil {
		if o.Executions, err = strconv.ParseUint(string(executions[1]), 10, 64); err != nil {
			return Outcome{}, err
		}
	}
	o.Tests, err = score.ReadRaw(start, filepath.Join(out, "queue"), filepath.Join(out, "crashes"), filepath.Join(out, "hangs"))
	return o, err
}

// survives reports whether the program exits on the input. AFL++ refuses any other seed.
func survives(ctx context.Context, dir, program string, input []byte) bool {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	cmd := proc.Command(ctx, dir, program)
	cmd.Stdin = bytes.NewReader(input)
	_ = cmd.Run() // any exit status will do
	return cmd.ProcessState != nil && cmd.ProcessState.Exited()
}
