package libfuzzer

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"fizz/server/results/output"
	"fizz/server/results/triage"
	"fizz/server/target/sanitizer"
	"fizz/server/target/trace"
)

// The beginnings of artifacts' names.
const (
	crash   = "crash-"
	leak    = "leak-"
	timeout = "timeout-"
	oom     = "oom-"
)

// libFuzzer also prints an input of up to this size.
const maxPrintedInput = 256

// failure is a run that ended badly, in libFuzzer's terms.
type failure struct {
	*triage.Run
	bug      *triage.Bug
	artifact string
	status   int
	// headline and summary are empty if a sanitizer's report has both.
	headline, summary string
}

// failureOf returns nil for a run that libFuzzer would go on after.
func (j *job) failureOf(run *triage.Run) *failure {
	i := slices.IndexFunc(run.Bugs, func(b triage.Bug) bool { return !b.Recovered })
	if i < 0 {
		return nil
	}
	f := &failure{Run: run, bug: &run.Bugs[i], artifact: crash, status: j.number("error_exitcode")}
	switch {
	case run.Ending == trace.Timeout:
		f.artifact, f.status = timeout, j.number("timeout_exitcode")
		f.headline, f.summary = fmt.Sprintf("timeout after %d seconds", j.number("timeout")), "timeout"
	case run.Ending == trace.OutOfMemory:
		f.artifact, f.status = oom, statusOutOfMemory
		f.headline, f.summary = fmt.Sprintf("out-of-memory (%s)", j.memoryLimits()), "out-of-memory"
	case f.bug.Detail == sanitizer.Leak:
		f.artifact = leak
	case run.Ending == trace.Sanitized:
		f.status = sanitizerStatus(run.Report)
	case run.WroteInput:
		f.headline, f.summary = "fuzz target overwrites its const input", "overwrites-const-input"
	case f.bug.Kind == output.KindExit:
		f.headline, f.summary = "fuzz target exited", "fuzz target exited"
	default:
		f.headline, f.summary = "deadly signal", "deadly signal"
		// clang gives every libFuzzer target a sanitizer's runtime, which catches these first.
		if slices.Contains([]syscall.Signal{syscall.SIGSEGV, syscall.SIGBUS, syscall.SIGFPE}, syscall.Signal(run.Signal)) {
			f.status = sanitizerStatus(nil)
		}
	}
	return f
}

func (j *job) memoryLimits() string {
	text := fmt.Sprintf("limit: %dMb", j.number("rss_limit_mb"))
	if j.number("malloc_limit_mb") > 0 {
		text += fmt.Sprintf("; for one malloc: %dMb", j.number("malloc_limit_mb"))
	}
	return text
}

// statusAborted is what a shell shows for a process that SIGABRT has ended.
const statusAborted = 128 + int(syscall.SIGABRT)

// sanitizerStatus is the status with which the sanitizer that wrote a report would have ended the process.
func sanitizerStatus(report []byte) int {
	author := sanitizer.Author(report)
	if aborts, _ := strconv.ParseBool(lastOption(author, "abort_on_error")); aborts {
		return statusAborted
	}
	if status, err := strconv.Atoi(lastOption(author, "exitcode")); err == nil {
		return status
	}
	return cmp.Or(author.ExitStatus, 1)
}

// lastOption returns the value that the user has given to a sanitizer's option, or nothing.
func lastOption(s sanitizer.Sanitizer, name string) (value string) {
	for _, match := range regexp.MustCompile(`\b`+name+`=(\w+)`).FindAllStringSubmatch(os.Getenv(s.Variable()), -1) {
		value = match[1]
	}
	return value
}

// describe prints what libFuzzer adds to the target's own output.
func (j *job) describe(f *failure) {
	if f.headline != "" {
		j.printf("==%d== ERROR: libFuzzer: %s", os.Getpid(), f.headline)
		for i, frame := range f.bug.Stack {
			j.printf("    #%d in %s %s", i, frame.Function, frame.Location)
		}
		j.printf("SUMMARY: libFuzzer: %s", f.summary)
	}
	if f.artifact == leak {
		j.printf("INFO: to ignore leaks, add -detect_leaks=0")
	}
	if f.bug.Unrepeated {
		j.printf("INFO: the search saw this failure, but its input has not shown it again in a new process")
	}
}

// save writes a failure's input. It only prints an error, so that the job still ends as the failure says.
func (j *job) save(f *failure) {
	name := output.InputName(f.Input)
	path := cmp.Or(j.text("exact_artifact_path"), j.artifactPrefix()+f.artifact+name)
	if err := os.WriteFile(path, f.Input, 0o666); err != nil {
		j.printf("ERROR: cannot save the input: %v; here it is:\nBase64: %s", err, base64.StdEncoding.EncodeToString(f.Input))
		return
	}
	j.printf("artifact_prefix='%s'; Test unit written to %s", j.artifactPrefix(), path)
	if len(f.Input) <= maxPrintedInput {
		j.printf("Base64: %s", base64.StdEncoding.EncodeToString(f.Input))
	}
	var earlier []string
	for i, input := range f.Earlier {
		earlier = append(earlier, fmt.Sprintf("%s"+output.EarlierFile+"-%s", j.artifactPrefix(), i+1, name))
		if err := os.WriteFile(earlier[i], input, 0o666); err != nil {
			j.printf("ERROR: cannot save an earlier input: %v", err)
		}
	}
	if earlier != nil {
		j.printf("INFO: the failure needs earlier inputs in the same process; to see it, run: %s %s %s",
			j.target, strings.Join(earlier, " "), path)
	}
}

// endWith makes a failure the job's result.
func (j *job) endWith(f *failure) { j.failed, j.status = true, f.status }

func (j *job) artifactPrefix() string { return cmp.Or(j.text("artifact_prefix"), "./") }

// checkArtifactFolder comes before the work, whose result would otherwise be lost.
func (j *job) checkArtifactFolder() error {
	folder, _ := filepath.Split(cmp.Or(j.text("exact_artifact_path"), j.artifactPrefix()))
	return j.requireFolder(cmp.Or(folder, "."))
}
