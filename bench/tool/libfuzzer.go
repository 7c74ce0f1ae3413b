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
	"fizz/bench/score"
	"fizz/bench/task"
)

// LibFuzzer is libFuzzer in-process, on tasks with value profiles.
type LibFuzzer struct{ Cache harness.Cache }

// libFuzzerFlags leave signals, time and memory to the harness of a task, which goes on after a
// crash. Without length control it covers far more of a state machine in seconds.
var libFuzzerFlags = []string{
	"-use_value_profile=1", fmt.Sprint("-max_len=", maxInput), "-verbosity=0", "-print_funcs=0",
	"-close_fd_mask=3", "-reload=0", "-detect_leaks=0", "-len_control=0", "-timeout=0", "-rss_limit_mb=0",
	"-handle_segv=0", "-handle_bus=0", "-handle_abrt=0", "-handle_ill=0", "-handle_fpe=0",
}

// Name implements Tool.
func (LibFuzzer) Name() string { return "libfuzzer" }

// Kind implements Tool.
func (l LibFuzzer) Kind() string { return l.Name() }

// Build implements Tool. It falls back to 64 bits where there is no 32-bit runtime.
func (l LibFuzzer) Build(ctx context.Context, t task.Task, _ string) (string, error) {
	dir, err := l.Cache.Build(ctx, t, libFuzzerRecipe(t, t.Width()))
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
	if job.Bytes != nil {
		return runLibFuzzerOnBytes(ctx, target, job)
	}
	corpus, artifacts := filepath.Join(job.Dir, "corpus"), filepath.Join(job.Dir, "artifacts")
	if err := errors.Join(os.Mkdir(corpus, 0o755), os.Mkdir(artifacts, 0o755)); err != nil {
		return Outcome{}, err
	}
	var o Outcome
	start := time.Now()
	// All that it finds is on disk.
	if err := o.keepAlive(ctx, job, syscall.SIGKILL, append([]string{target, corpus}, libFuzzerFlags...)); err != nil {
		return Outcome{}, err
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
