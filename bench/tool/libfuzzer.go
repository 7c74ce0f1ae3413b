package tool

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"fizz/bench/harness"
	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/task"
)

// LibFuzzer is libFuzzer with value profiles, in-process.
type LibFuzzer struct{ Cache harness.Cache }

// libFuzzerFlags leave signals to our own harnesses, which go on after a crash.
func libFuzzerFlags(library bool) []string {
	flags := []string{
		"-use_value_profile=1", fmt.Sprint("-max_len=", maxInput), "-verbosity=0", "-print_funcs=0",
		"-close_fd_mask=3", "-reload=0", "-detect_leaks=0",
		"-handle_segv=0", "-handle_bus=0", "-handle_abrt=0", "-handle_ill=0", "-handle_fpe=0",
	}
	if library {
		return append(flags, "-timeout=1", fmt.Sprint("-rss_limit_mb=", maxMebibytes), "-artifact_prefix=artifacts/")
	}
	// Without length control it covers far more of a state machine in seconds. The harness of a task
	// deals with time and memory itself.
	return append(flags, "-len_control=0", "-timeout=0", "-rss_limit_mb=0")
}

// Name implements Tool.
func (LibFuzzer) Name() string { return "libfuzzer" }

// Kind implements Tool.
func (l LibFuzzer) Kind() string { return l.Name() }

// Build implements Tool. It falls back to 64 bits where there is no 32-bit runtime.
func (l LibFuzzer) Build(ctx context.Context, t task.Task, _ string) (string, error) {
	recipe := libFuzzerRecipe(t, t.Width())
	if t.Library {
		recipe = libFuzzerLibraryRecipe(t)
	}
	dir, err := l.Cache.Build(ctx, t, recipe)
	if err != nil && t.M32 {
		dir, err = l.Cache.Build(ctx, t, libFuzzerRecipe(t, "-m64"))
	}
	return filepath.Join(dir, "target"), err
}

func libFuzzerRecipe(t task.Task, width string) harness.Recipe {
	heap := []string{"malloc", "calloc", "realloc", "strdup", "free"}
	return harness.Recipe{
		Commands: [][]string{
			append([]string{"clang", width, "-fsanitize=fuzzer-no-link", "-fno-pie", "-c", "-o", "task.o"}, t.Source()...),
			append(isolate("task.o", slices.Concat(endings, heap)...),
				"--rename-section", ".data=task_data", "--rename-section", ".bss=task_bss"),
			compileHarness(t, width, "c/libfuzzer.c"),
			{"clang", width, "-fsanitize=fuzzer", "-no-pie", "-s", "task.o", "harness.o", "-Wl,--wrap=unlink", "-lm", "-o", "target"},
		},
		Keep: []string{"target"},
	}
}

// Run implements Tool. When a wild write, a hang or a lack of memory ends libFuzzer,
// it starts again from its corpus.
func (LibFuzzer) Run(ctx context.Context, target string, job Job) (Outcome, error) {
	corpus, artifacts := filepath.Join(job.Dir, "corpus"), filepath.Join(job.Dir, "artifacts")
	if err := errors.Join(os.Mkdir(corpus, 0o755), os.Mkdir(artifacts, 0o755)); err != nil {
		return Outcome{}, err
	}
	var o Outcome
	start, deaths := time.Now(), 0
	for ; ; deaths++ {
		args := slices.Concat([]string{target, corpus, fmt.Sprint("-seed=", job.Seed+deaths<<16)}, libFuzzerFlags(job.Library))
		// Its own time limit is in whole seconds and runs one over. All that it finds is on disk.
		usage, err := proc.Measure(ctx, job.Dir, job.Time-time.Since(start), syscall.SIGKILL, args...)
		if err != nil {
			return Outcome{}, err
		}
		o.Memory = proc.Memory{Own: max(o.Memory.Own, usage.Memory.Own), Total: max(o.Memory.Total, usage.Memory.Total)}
		if usage.Stopped {
			break
		}
	}
	o.Seconds = time.Since(start).Seconds()
	if deaths > 0 {
		o.Warnings = append(o.Warnings, fmt.Sprintf("died and was restarted %d times", deaths))
	}
	counter, err := os.ReadFile(filepath.Join(job.Dir, "executions"))
	if err == nil {
		_, err = binary.Decode(counter, binary.NativeEndian, &o.Executions)
	}
	if err != nil {
		return Outcome{}, fmt.Errorf("did not start, see %s: %w", filepath.Join(job.Dir, "log"), err)
	}
	// libFuzzer starts from a newline, and never saves it although it counts what that covers.
	first := filepath.Join(corpus, "first")
	if err := errors.Join(os.WriteFile(first, []byte("\n"), 0o644), os.Chtimes(first, start, start)); err != nil {
		return Outcome{}, err
	}
	o.Tests, err = score.ReadRaw(start, corpus, artifacts)
	return o, err
}
