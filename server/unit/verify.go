package unit

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"fizz/server/unit/driver"
	"fizz/server/unit/testfile"
)

// runTime ends a program of tests that hangs. Each test has taken less than a millisecond in the driver.
const runTime = time.Minute

// unbuffered is linked with the tests, so that a crash loses none of their lines.
const unbuffered = `#include <stdio.h>
__attribute__((constructor)) static void unbuffer(void) { setvbuf(stdout, NULL, _IONBF, 0); }
`

// verifier builds and runs test files as a user will: without fizz.
type verifier struct {
	ctx         context.Context
	clang, temp string
	report      *Report
}

func (v verifier) sanitized() []string { return append([]string{v.clang}, driver.Sanitizers...) }

// keepPassing drops the tests that fail under the sanitizers, or with gcc.
func (v verifier) keepPassing(file *testfile.File) error {
	if err := v.dropFailing(file, v.sanitized()); err != nil {
		return err
	}
	if err := v.dropFailing(file, []string{"gcc"}); err != nil {
		v.report.Notes = append(v.report.Notes, "the tests are checked only with clang: "+firstError(err))
	}
	return v.ctx.Err()
}

var errorMessage = regexp.MustCompile(`error: .*`)

// firstError returns one line of a compiler's diagnostics.
func firstError(err error) string {
	first, _, _ := strings.Cut(err.Error(), "\n")
	return cmp.Or(errorMessage.FindString(err.Error()), first)
}

func (v verifier) dropFailing(file *testfile.File, compiler []string) error {
	if len(file.Cases) == 0 {
		return nil
	}
	program, err := v.build(file, compiler)
	if err != nil {
		return err
	}
	var passed []*testfile.Case
	for left := file.Cases; len(left) > 0 && v.ctx.Err() == nil; {
		var names []string
		for _, c := range left {
			names = append(names, c.Name)
		}
		said := v.run(program, names...)
		for len(left) > 0 {
			c := left[0]
			left = left[1:]
			if strings.Contains(said, testfile.PassedMark+c.Name+"\n") {
				passed = append(passed, c)
			} else if !strings.Contains(said, testfile.FailedMark+c.Name+"\n") {
				break // it has ended the program
			}
		}
	}
	file.Cases = passed
	return nil
}

var (
	errorLine = regexp.MustCompile(`checked\.c:(\d+):\d+: (?:fatal )?error`)
	caseLine  = regexp.MustCompile(`^static void (test_\w+)\(void\) \{$`)
)

// build compiles a file, after it has dropped any cases that do not compile.
func (v verifier) build(file *testfile.File, compiler []string) (program string, err error) {
	in := func(name string) string { return filepath.Join(v.temp, name) }
	for {
		text := file.Text()
		for name, content := range map[string][]byte{"checked.c": text, "unbuffered.c": []byte(unbuffered)} {
			if err := os.WriteFile(in(name), content, 0o600); err != nil {
				return "", err
			}
		}
		args := slices.Concat(compiler[1:], file.Flags(), []string{"-w", in("checked.c"), in("unbuffered.c"), "-lm", "-o", in("checked")})
		said, err := exec.CommandContext(v.ctx, compiler[0], args...).CombinedOutput()
		if err == nil {
			return in("checked"), nil
		}
		broken := brokenCases(strings.Split(string(text), "\n"), string(said))
		if len(broken) == 0 || len(broken) == len(file.Cases) {
			return "", fmt.Errorf("%s cannot build the tests of %s: %w\n%s", compiler[0], file.Plan.File.Path, err, said)
		}
		file.Cases = slices.DeleteFunc(slices.Clone(file.Cases), func(c *testfile.Case) bool { return broken[c.Name] })
		v.report.Notes = append(v.report.Notes, fmt.Sprintf("dropped %s that %s cannot compile: %s",
			english.Plural(len(broken), "test", ""), filepath.Base(compiler[0]), errorMessage.Find(said)))
	}
}

// brokenCases returns the names of the cases in which a compiler has found errors.
func brokenCases(lines []string, diagnostics string) map[string]bool {
	broken := map[string]bool{}
	for _, match := range errorLine.FindAllStringSubmatch(diagnostics, -1) {
		number, _ := strconv.Atoi(match[1])
		for i := min(number, len(lines)) - 1; i >= 0 && lines[i] != "}"; i-- {
			if start := caseLine.FindStringSubmatch(lines[i]); start != nil {
				broken[start[1]] = true
			}
		}
	}
	return broken
}

// run returns all that some tests print.
func (v verifier) run(program string, names ...string) string {
	ctx, cancel := context.WithTimeout(v.ctx, runTime)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, names...)
	cmd.Dir, cmd.WaitDelay = v.temp, time.Second
	// The tests free all that is left, so a check for leaks could find nothing.
	cmd.Env = append(os.Environ(), "ASAN_OPTIONS=symbolize=0:detect_leaks=0:detect_stack_use_after_return=1", "UBSAN_OPTIONS=symbolize=0")
	said, _ := cmd.CombinedOutput() // its lines tell more than its status
	return string(said)
}
