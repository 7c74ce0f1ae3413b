// Package libfuzzer does what libFuzzer's command line asks, with fizz's search. A harness that is given
// such flags hands over to it; see rt/input_harness_handover.c.
package libfuzzer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"fizz/server/results/status"
	"fizz/server/search/corpus"
	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// libFuzzer's exit statuses that no flag changes.
const (
	statusRefused     = 1
	statusOutOfMemory = 71
	statusInterrupted = 72
)

// What stands for no limit.
const (
	endless   = 24 * 24 * time.Hour // a little less than the runtime can count in milliseconds
	boundless = 1 << 40
)

// job is the work that one command line asks for.
type job struct {
	handover
	*commandLine
	companions corpus.Companions
	start      time.Time
	stats      stats
	// status is the exit status of the failure that has ended the job, if failed is set.
	status int
	failed bool
}

// Run does the job that a harness has handed over, and returns libFuzzer's exit status.
func Run(ctx context.Context, words []string) int {
	graceful, stop := signal.NotifyContext(ctx, syscall.SIGUSR1, syscall.SIGUSR2)
	defer stop()
	j := &job{start: time.Now()}
	err := j.configure(words)
	if err == nil {
		err = j.run(graceful)
	}
	switch {
	case j.failed:
	case ctx.Err() != nil:
		j.printf("==%d== libFuzzer: run interrupted; exiting", os.Getpid())
		j.status = statusInterrupted
	case graceful.Err() != nil:
		j.printf("==%d== INFO: libFuzzer: exiting as requested", os.Getpid())
	case err != nil:
		j.printf("ERROR: %v", err)
		return statusRefused
	}
	j.printFinalStats()
	return j.status
}

// configure reads the flags. Those in the target's options file come first, so that the user's win.
func (j *job) configure(words []string) (err error) {
	j.commandLine = parse(nil)
	if j.handover, err = readHandover(words); err != nil {
		return err
	}
	if j.companions, err = corpus.FindCompanions(j.target); err != nil {
		return err
	}
	var flags []string
	for _, option := range j.companions.Options {
		flags = append(flags, "-"+option.Name+"="+option.Value)
	}
	j.commandLine = parse(append(flags, j.given...))
	if j.companions.OptionsFile != "" {
		j.printf("INFO: using the options in %s", j.companions.OptionsFile)
	}
	for _, message := range j.messages {
		j.printf("%s", message)
	}
	if j.refused {
		return errors.New("fizz cannot act on all the flags")
	}
	return j.companions.ConfigureSanitizers(j.isOn("detect_leaks"))
}

func (j *job) run(ctx context.Context) error {
	if j.isOn("help") {
		printHelp(os.Stderr, filepath.Base(j.target))
		return nil
	}
	if j.number("jobs") > 0 {
		return j.runJobs(ctx)
	}
	if err := j.checkArtifactFolder(); err != nil {
		return err
	}
	switch {
	case j.isOn("minimize_crash"), j.isOn("cleanse_crash"):
		return j.simplify(ctx)
	case len(j.paths) > 0 && !slices.ContainsFunc(j.paths, isNoFile):
		return j.runFiles(ctx)
	}
	for _, path := range j.paths {
		if err := j.requireFolder(path); err != nil {
			return err
		}
	}
	if j.isOn("merge") || j.isOn("set_cover_merge") {
		return j.merge(ctx)
	}
	return j.fuzz(ctx)
}

func isNoFile(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.IsDir()
}

func (j *job) requireFolder(path string) error {
	if j.isOn("create_missing_dirs") {
		return os.MkdirAll(path, 0o777)
	}
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("The required directory %q does not exist; make it, or add -create_missing_dirs=1", path) //nolint:staticcheck,revive // libFuzzer's words
	}
	if !info.IsDir() {
		return fmt.Errorf("%s is not a folder; give only folders to fuzz, or only files to run them", path)
	}
	return nil
}

// command starts the target as the user did. A harness runs in the user's folder, as under libFuzzer.
func (j *job) command() executor.Command {
	c := executor.Command{
		Path: j.target, Args: j.started, Folder: j.folder, WantsExits: true,
		Harness: executor.HarnessOptions{
			OnlyASCII: j.isOn("only_ascii"), MaxBlockMiB: max(j.number("malloc_limit_mb"), 0), WarningsPass: true,
		},
	}
	if j.number("close_fd_mask")&1 == 0 {
		c.Stdout = os.Stdout
	}
	if !j.hidesStderr() {
		c.Stderr = os.Stderr
	}
	return c
}

func (j *job) hidesStderr() bool { return j.number("close_fd_mask")&2 != 0 }

// limits are those of one run. fizz counts what is allocated, so one block may be as large as its own limit.
func (j *job) limits() trace.Limits {
	l := trace.Limits{Bytes: corpus.MaxInputSize, Time: endless, Memory: boundless}
	if j.number("timeout") > 0 {
		l.Time = min(time.Duration(j.number("timeout"))*time.Second, endless)
	}
	if j.number("rss_limit_mb") > 0 {
		l.Memory = int64(max(j.number("rss_limit_mb"), j.number("malloc_limit_mb"))) << 20
	}
	return l
}

// maxLen is that of the flag, or else the given one.
func (j *job) maxLen(otherwise int) int {
	if j.number("max_len") > corpus.MaxInputSize {
		j.printf("WARNING: -max_len is lowered to %d, the longest input that fizz supports", corpus.MaxInputSize)
	}
	return min(cmp.Or(max(j.number("max_len"), 0), otherwise), corpus.MaxInputSize)
}

// deadline is zero without -max_total_time.
func (j *job) deadline() time.Time {
	if j.number("max_total_time") <= 0 {
		return time.Time{}
	}
	return j.start.Add(time.Duration(j.number("max_total_time")) * time.Second)
}

func (j *job) isLate() bool { return !j.deadline().IsZero() && time.Now().After(j.deadline()) }

// printf writes a line to standard error, where libFuzzer writes all its own.
func (j *job) printf(format string, args ...any) {
	fmt.Fprintln(os.Stderr, status.CleanLines(strings.TrimSuffix(fmt.Sprintf(format, args...), "\n")))
}

// tell is printf for what -verbosity=0 leaves out.
func (j *job) tell(format string, args ...any) {
	if j.number("verbosity") > 0 {
		j.printf(format, args...)
	}
}
