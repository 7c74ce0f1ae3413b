package ordeal

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"fizz/bench/proc"
	"fizz/server/results/output"
)

const (
	// Enough runs that state left by one meets the next, and few enough for a new process each.
	verdictExecutions = 40
	// A command that takes this long is stuck, even on a busy machine.
	commandLimit = 5 * time.Minute
)

// Executors are all that a campaign can have, since auto is in-process wherever fizz allows that.
var Executors = []string{"fork", "auto", "spawn"}

var sanitizerReport = regexp.MustCompile(`(ERROR|WARNING): \w+Sanitizer|runtime error:`)

// Verdicts holds fizz's verdicts against those of plain clang builds, on the programs that the seeds
// from first on generate. The folder of a program on which they disagree stays.
func (o *Ordeal) Verdicts(ctx context.Context, first uint64, programs int, executors ...string) error {
	before := o.Faults
	for i := range uint64(programs) {
		seed := first + i
		dir, err := o.fresh("verdicts", strconv.FormatUint(seed, 10))
		if err != nil {
			return err
		}
		t := &trial{specimen: generate(seed), dir: dir, bin: filepath.Dir(o.Fizz), executors: executors}
		if err := t.hold(ctx); err != nil {
			return fmt.Errorf("seed %d, in %s: %w", seed, dir, err)
		}
		if len(t.disagreements) == 0 {
			_ = os.RemoveAll(dir) // it only takes room
			continue
		}
		o.blame(fmt.Sprintf("verdict of seed %d", seed), t.disagreements)
		o.say("%s/program.c:\n%s\nThe commands, in that folder:\n%s", dir, t.source(), &t.transcript)
	}
	o.say("verdicts: %d programs, %d disagreements", programs, o.Faults-before)
	return nil
}

// trial is the comparison on one program.
type trial struct {
	*specimen
	dir, bin      string
	executors     []string
	transcript    strings.Builder
	disagreements []string
}

func (t *trial) disagree(format string, args ...any) {
	t.disagreements = append(t.disagreements, fmt.Sprintf(format, args...))
}

// hold fails only if the comparison cannot be made.
func (t *trial) hold(ctx context.Context) error {
	if err := t.writeFiles(); err != nil {
		return err
	}
	target, plain := t.buildCommands()
	status, said := t.sh(ctx, plain)
	if status != 0 {
		return fmt.Errorf("%s: %s", plain, said)
	}
	faulty := t.fault != nil
	if t.plainFails(ctx, "seeds/benign") || t.plainFails(ctx, "seeds/trigger") != faulty {
		return fmt.Errorf("the plain build does not do what was planted:\n%s", &t.transcript)
	}
	status, said = t.sh(ctx, target)
	if status != 0 {
		t.disagree("fizz cannot build what clang can: %s", said)
		return ctx.Err()
	}
	t.expect(ctx, "fizz replay target seeds/benign", false)
	t.expect(ctx, "fizz replay target seeds/trigger", faulty)
	for _, executor := range t.executors {
		t.expect(ctx, fmt.Sprintf("fizz fuzz target -o %s --executor %[1]s --corpus seeds --jobs 1 --time 0 --max-execs %d --run-time 10s",
			executor, verdictExecutions), faulty)
		t.judgeResults(ctx, executor)
	}
	return ctx.Err()
}

func (t *trial) writeFiles() error {
	if err := os.Mkdir(filepath.Join(t.dir, "seeds"), 0o755); err != nil {
		return err
	}
	for name, content := range map[string][]byte{
		"program.c": []byte(t.source()), "driver.c": []byte(t.input.driver), "seeds/benign": t.benign, "seeds/trigger": t.trigger,
	} {
		if err := os.WriteFile(filepath.Join(t.dir, name), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// expect runs a command of fizz, whose status must be 1 if the plain build fails and 0 otherwise.
func (t *trial) expect(ctx context.Context, command string, plainFails bool) {
	want := 0
	if plainFails {
		want = 1
	}
	status, said := t.sh(ctx, command+t.input.args)
	if status != want {
		t.disagree("status %d, not %d, from %s", status, want, command)
		t.transcript.WriteString(said)
	}
}

// judgeResults gives the plain build the inputs that a campaign made up.
func (t *trial) judgeResults(ctx context.Context, out string) {
	summary, err := output.ReadSummary(filepath.Join(t.dir, out))
	if err != nil {
		t.disagree("%v", err)
		return
	}
	if out == "auto" && t.sanitizer != "thread" && summary.Executor != "inprocess" {
		t.disagree("auto chose %s", summary.Executor)
	}
	// What an earlier run leaves behind sends the search where no new process goes.
	if hasMain(t.specimen) && t.fault == nil && summary.Unconfirmed > 0 {
		t.disagree("%s covered what the judge did not", out)
	}
	for _, f := range summary.All() {
		input := filepath.Join(out, f.Input)
		// The planted fault needs no earlier input, and always repeats.
		if !f.IsBug() || len(f.Earlier) > 0 || f.Unrepeated || !t.plainFails(ctx, input) {
			t.disagree("the plain build does not bear out %s", input)
		}
		if !strings.Contains(f.Location, "program.c") {
			t.disagree("%s has no place in the program", input)
		}
	}
	if t.wrapped && t.fault != nil && slices.Equal(t.fault.sanitizers, withUndefined) {
		return // a run goes on after a recoverable check, so its input may join the corpus
	}
	for _, name := range names(filepath.Join(t.dir, out, output.CorpusFolder)) {
		input := filepath.Join(out, output.CorpusFolder, name)
		if t.plainFails(ctx, input) {
			t.disagree("the plain build fails on %s", input)
		}
	}
}

// plainFails reports whether the plain build dies of a signal, or a sanitizer reports.
func (t *trial) plainFails(ctx context.Context, input string) bool {
	// An earlier run may have left a file. Names of functions would take most of the time.
	const quick = "rm -f left; ulimit -s 8192; ASAN_OPTIONS=symbolize=0 LSAN_OPTIONS=symbolize=0 MSAN_OPTIONS=symbolize=0 " +
		"TSAN_OPTIONS=symbolize=0:atexit_sleep_ms=0 UBSAN_OPTIONS=symbolize=0"
	status, said := t.shWith(ctx, quick, fmt.Sprintf("./plain %s <%[1]s", input))
	return status < 0 || status > 128 || sanitizerReport.MatchString(said)
}

func (t *trial) sh(ctx context.Context, command string) (status int, said string) {
	return t.shWith(ctx, "", command)
}

// shWith runs a command after a prefix that the transcript leaves out.
func (t *trial) shWith(ctx context.Context, prefix, command string) (status int, said string) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	cmd := proc.Command(ctx, t.dir, "sh", "-c", prefix+" "+command)
	cmd.Env = slices.Concat(os.Environ(), []string{"PATH=" + t.bin + ":" + os.Getenv("PATH")})
	out, _ := cmd.CombinedOutput() // the status is the verdict
	status = cmd.ProcessState.ExitCode()
	fmt.Fprintf(&t.transcript, "$ %s  # status %d\n", command, status)
	return status, string(out)
}
