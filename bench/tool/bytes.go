package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"syscall"
	"time"

	"fizz/bench/proc"
	"fizz/bench/score"
)

// Bytes describes a job on a harness or on a program that reads a file. Every tool runs such a job
// with its default settings, and AFL++ with cmplog. All fields are optional.
type Bytes struct {
	// File says that the target is a program, which takes the name of its input.
	File bool
	// Seeds is a folder.
	Seeds      string
	Dictionary string
	MaxLength  int
	// Wrapper is a command that starts the tool.
	Wrapper []string
}

var libFuzzerExecutions = regexp.MustCompile(`stat::number_of_executed_units: (\d+)`)

// options returns the words for the seeds, the dictionary and the length, by a tool's formats.
func (b *Bytes) options(seeds, dictionary, length string) (words []string) {
	if b.Seeds != "" {
		words = append(words, seeds+b.Seeds)
	}
	if b.Dictionary != "" {
		words = append(words, dictionary+b.Dictionary)
	}
	if b.MaxLength > 0 {
		words = append(words, fmt.Sprint(length, b.MaxLength))
	}
	return words
}

// ReadSeeds returns none if there is no folder of seeds.
func (b *Bytes) ReadSeeds() ([]score.Test, error) { return score.ReadRaw(time.Now(), b.Seeds) }

// runLibFuzzerOnBytes starts libFuzzer again from its corpus when a finding ends it.
func runLibFuzzerOnBytes(ctx context.Context, target string, job Job) (o Outcome, err error) {
	corpus, artifacts := filepath.Join(job.Dir, "corpus"), filepath.Join(job.Dir, "artifacts")
	if err := errors.Join(os.Mkdir(corpus, 0o755), os.Mkdir(artifacts, 0o755)); err != nil {
		return o, err
	}
	// To print the names of new functions it would start a symbolizer, which costs time and memory.
	args := slices.Concat(job.Bytes.Wrapper,
		[]string{target, "-print_final_stats=1", "-print_funcs=0", "-artifact_prefix=artifacts/", corpus},
		job.Bytes.options("", "-dict=", "-max_len="))
	start := time.Now()
	if err := o.keepAlive(ctx, job, syscall.SIGINT, args); err != nil {
		return o, err
	}
	log, err := os.ReadFile(filepath.Join(job.Dir, "log"))
	if err != nil {
		return o, err
	}
	for _, match := range libFuzzerExecutions.FindAllSubmatch(log, -1) {
		executions, _ := strconv.ParseUint(string(match[1]), 10, 64) // they are digits
		o.Executions += executions
	}
	if o.Executions == 0 {
		return o, fmt.Errorf("ran nothing, see %s", filepath.Join(job.Dir, "log"))
	}
	o.Tests, err = score.ReadRaw(start, job.Bytes.Seeds, corpus, artifacts)
	return o, err
}

// keepAlive runs libFuzzer until the job's time is up, each time with a new seed. Its own time
// limit is in whole seconds and runs one over, so it gets the signal stop.
func (o *Outcome) keepAlive(ctx context.Context, job Job, stop syscall.Signal, args []string) error {
	start, deaths := time.Now(), 0
	for ; ; deaths++ {
		seed := fmt.Sprint("-seed=", job.Seed+deaths<<16)
		usage, err := proc.Measure(ctx, job.Dir, job.Time-time.Since(start), stop, append(args, seed)...)
		if err != nil {
			return err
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
	return nil
}

func runAFLOnBytes(ctx context.Context, target string, job Job) (Outcome, error) {
	tests, err := job.Bytes.ReadSeeds()
	if err != nil {
		return Outcome{}, err
	}
	// It cannot start from nothing, so it also gets what libFuzzer starts from.
	seeds := [][]byte{[]byte("\n")}
	for _, test := range tests {
		seeds = append(seeds, test.Data)
	}
	unseeded := *job.Bytes
	unseeded.Seeds = ""
	command := slices.Concat(job.Bytes.Wrapper, aflEnvironment, []string{"afl-fuzz", "-c", target}, unseeded.options("", "-x", "-G"))
	if job.Bytes.File {
		return runAFL(ctx, job, seeds, command, target, "@@")
	}
	return runAFL(ctx, job, seeds, command, target)
}
