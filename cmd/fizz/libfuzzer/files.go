package libfuzzer

import (
	"context"
	"debug/elf"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fizz/server/build/files"
	"fizz/server/search/corpus"
	"fizz/server/target/executor"
)

// runFiles runs the given files in one process, and writes no artifact.
func (j *job) runFiles(ctx context.Context) error {
	p, err := j.newPlayer(ctx, executor.Shown)
	if err != nil {
		return err
	}
	defer p.close()
	repeats, maxLen := max(j.number("runs"), 1), j.maxLen(corpus.MaxInputSize)
	j.printf("%s: Running %d inputs %d time(s) each.", filepath.Base(j.target), len(j.paths), repeats)
	for _, path := range j.paths {
		input, err := readInput(path)
		if err != nil {
			return err
		}
		j.printf("Running: %s", path)
		began := time.Now()
		for range repeats {
			f, err := p.play(ctx, input[:min(len(input), maxLen)])
			if err != nil {
				return err
			}
			if f != nil {
				j.describe(f)
				j.endWith(f)
				return nil
			}
		}
		j.printf("Executed %s in %d ms", path, time.Since(began).Milliseconds())
	}
	j.printf("***\n*** NOTE: fuzzing was not performed: these files were only run. To fuzz, give folders.\n***")
	j.writeProfile(ctx)
	return nil
}

func readInput(path string) ([]byte, error) {
	input, err := files.Read(path, corpus.MaxInputSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read an input: %w", err)
	}
	return input, nil
}

// writeProfile serves a target that was built for llvm-cov or gcov. Those write their counts when the
// program exits, which it never does under fizz. So it runs its inputs once more, alone.
func (j *job) writeProfile(ctx context.Context) {
	if !isProfiled(j.target) {
		return
	}
	isFlag := func(arg string) bool { return strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") }
	alone := exec.CommandContext(ctx, j.target, slices.DeleteFunc(slices.Clone(j.started), isFlag)...)
	alone.Dir = j.folder
	if err := alone.Run(); err != nil {
		j.printf("WARNING: the run that writes the coverage profile has failed (%v), so that is incomplete; "+
			"take the failing inputs out", err)
	}
}

func isProfiled(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	symbols, _ := file.Symbols() // a stripped file has none, but keeps its sections
	return file.Section("__llvm_prf_cnts") != nil ||
		slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == "llvm_gcov_init" })
}
