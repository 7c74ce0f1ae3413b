package unit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// llvm is the version that measures coverage. It is the first with MC/DC for any number of conditions.
const llvm = "-19"

// Share is so many of a total.
type Share struct{ Covered, Count int }

func (s *Share) add(other Share) { s.Covered, s.Count = s.Covered+other.Covered, s.Count+other.Count }

func (s Share) String() string {
	if s.Count == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d (%.0f%%)", s.Covered, s.Count, 100*float64(s.Covered)/float64(s.Count))
}

// Score is that of one file or of several.
type Score struct {
	// Functions counts those that have tests.
	Functions, Branches, MCDC, Mutants Share
	Tests, Warnings, Findings          int
	// CPU is what fizz unit took, with its compilers.
	CPU time.Duration
}

// Add adds the counts of another score.
func (s *Score) Add(other Score) {
	s.Functions.add(other.Functions)
	s.Branches.add(other.Branches)
	s.MCDC.add(other.MCDC)
	s.Mutants.add(other.Mutants)
	s.Tests, s.Warnings, s.Findings, s.CPU = s.Tests+other.Tests, s.Warnings+other.Warnings, s.Findings+other.Findings, s.CPU+other.CPU
}

// Run is the measurement of one file.
type Run struct {
	Fizz string
	Seed uint64
	Jobs int
	// Folder has the File. Out gets the tests, the summary and the mutants that live.
	Folder, File, Out string
	// Mutants is the size of the sample.
	Mutants int
}

func (r Run) out(name string) string { return filepath.Join(r.Out, name) }
func (r Run) tests() string          { return r.out("test_" + r.File) }

var functionRow = regexp.MustCompile(`(?m)^  \w+ +\S+ +\S+ +(\w+)`)

// Measure has fizz write the tests of a file, and scores them.
func (r Run) Measure(ctx context.Context) (s Score, err error) {
	if err := os.MkdirAll(r.Out, 0o777); err != nil {
		return s, err
	}
	fizz := exec.CommandContext(ctx, r.Fizz, "unit", r.File, "--jobs", fmt.Sprint(r.Jobs), "--seed", fmt.Sprint(r.Seed), "-o", r.Out, "--overwrite")
	fizz.Dir = r.Folder
	summary, err := fizz.CombinedOutput()
	if fizz.ProcessState == nil || fizz.ProcessState.ExitCode() > 1 {
		return s, fmt.Errorf("fizz unit %s: %w\n%s", r.File, err, summary)
	}
	if err := os.WriteFile(r.out(r.File+".txt"), summary, 0o666); err != nil {
		return s, err
	}
	s.CPU = fizz.ProcessState.UserTime() + fizz.ProcessState.SystemTime()
	s.Findings = strings.Count(string(summary), "\nfinding: ")
	for _, row := range functionRow.FindAllSubmatch(summary, -1) {
		s.Functions.Count++
		if string(row[1]) != "skipped" {
			s.Functions.Covered++
		}
	}
	if err := r.passes(ctx, &s); err != nil {
		return s, err
	}
	if err := r.cover(ctx, &s); err != nil {
		return s, err
	}
	s.Mutants, err = r.mutate(ctx)
	return s, err
}

// passes builds and runs the tests with gcc, with clang under the sanitizers, and for coverage.
func (r Run) passes(ctx context.Context, s *Score) error {
	profiles, _ := filepath.Glob(r.out("*.profraw"))
	for _, old := range profiles {
		os.Remove(old)
	}
	for _, compiler := range [][]string{
		{"gcc"},
		{"clang", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"},
		{"clang" + llvm, "-fprofile-instr-generate", "-fcoverage-mapping", "-fcoverage-mcdc"},
	} {
		warnings, err := command(ctx, r.Folder, nil, append(compiler, "-Wall", "-Wextra", "-I.", r.tests(), "-lm", "-o", r.out("tests"))...)
		if err != nil {
			return err
		}
		s.Warnings += len(regexp.MustCompile(`(?m)^`+regexp.QuoteMeta(r.tests())+`:\d+:\d+: warning`).FindAllString(warnings, -1))
		said, err := command(ctx, r.Out, []string{"LLVM_PROFILE_FILE=" + r.out("%m.profraw")}, r.out("tests"))
		if err != nil {
			return err
		}
		s.Tests = strings.Count("\n"+said, "\nok ")
	}
	return nil
}

// cover reads the profile that the last build of passes has left.
func (r Run) cover(ctx context.Context, s *Score) error {
	profiles, _ := filepath.Glob(r.out("*.profraw"))
	merged := r.out(r.File + ".profdata")
	if _, err := command(ctx, r.Out, nil, append([]string{"llvm-profdata" + llvm, "merge", "-o", merged}, profiles...)...); err != nil {
		return err
	}
	measured := []string{r.out("tests"), "-instr-profile", merged, filepath.Join(r.Folder, r.File)}
	listing, err := command(ctx, r.Folder, nil, append([]string{"llvm-cov" + llvm, "show", "-show-branches=count", "-show-mcdc"}, measured...)...)
	if err != nil {
		return err
	}
	export, err := command(ctx, r.Folder, nil, append([]string{"llvm-cov" + llvm, "export", "-summary-only"}, measured...)...)
	if err != nil {
		return err
	}
	var report struct {
		Data []struct {
			Totals struct{ Branches, MCDC Share }
		}
	}
	if err := json.Unmarshal([]byte(export), &report); err != nil || len(report.Data) != 1 {
		return errors.Join(errors.New("cannot read the report of llvm-cov"), err)
	}
	s.Branches, s.MCDC = report.Data[0].Totals.Branches, report.Data[0].Totals.MCDC
	return os.WriteFile(r.out(r.File+".coverage"), []byte(listing), 0o666)
}
