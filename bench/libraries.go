package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/bench/library"
	"fizz/bench/proc"
	"fizz/bench/score"
	"fizz/bench/tool"
)

func librariesCommand() *cli.Command {
	return &cli.Command{
		Name:  "libraries",
		Usage: "run the tools side by side on real libraries and programs",
		Flags: comparisonFlags(time.Minute, "fizz,libfuzzer", "build/bench/libraries",
			&cli.StringFlag{Name: "filter", Usage: "only libraries and programs whose name matches this `regexp`"},
			&cli.StringFlag{Name: "sanitize", Usage: "build all but the scorer with this `sanitizer`, such as address"},
			&cli.DurationFlag{Name: "fixed-time", Value: 5 * time.Second, Usage: "length of each run of the fixed corpus; 0 for none"},
			&cli.DurationFlag{Name: "profile-time", Value: 10 * time.Second, Usage: "length of each run under perf; 0 for none"}),
		Action: func(c *cli.Context) error {
			subjects, err := library.Find(c.String("filter"))
			if err != nil {
				return err
			}
			return compareOnLibraries(c, subjects)
		},
	}
}

func bugsCommand() *cli.Command {
	return &cli.Command{
		Name:  "bugs",
		Usage: "measure how soon the tools reach and trigger bugs that are planted in real libraries",
		Flags: comparisonFlags(time.Minute, "fizz,libfuzzer,afl", "build/bench/bugs",
			&cli.StringFlag{Name: "filter", Usage: "only libraries whose name matches this `regexp`"}),
		Action: func(c *cli.Context) error {
			subjects, err := library.Find(c.String("filter"))
			if err == nil {
				subjects, err = library.WithBugs(subjects)
			}
			if err != nil {
				return err
			}
			if len(subjects) == 0 {
				return fmt.Errorf("%q matches no library that has planted bugs", c.String("filter"))
			}
			return compareOnLibraries(c, subjects)
		},
	}
}

func compareOnLibraries(c *cli.Context, subjects []library.Subject) (err error) {
	plan := library.Plan{
		Subjects:  subjects,
		Sanitizer: c.String("sanitize"),
		Time:      c.Duration("time"), FixedTime: c.Duration("fixed-time"), ProfileTime: c.Duration("profile-time"),
		Seeds: c.Int("seeds"), FirstSeed: c.Int("first-seed"),
		Out: c.String("out"), Cache: cache(c), Progress: os.Stderr,
	}
	if plan.Time <= 0 || plan.FirstSeed < 1 {
		return errors.New("--time and --first-seed must be positive")
	}
	if plan.Tools, err = tool.Parse(c.String("tools"), c.String("fizz"), plan.Cache); err != nil {
		return err
	}
	if plan.Cores, err = proc.Cores(c.Int("cores")); err != nil {
		return err
	}
	results, err := library.Run(c.Context, plan)
	if len(results.Runs) > 0 {
		fmt.Printf("\n%s\nResults are in %s\n", results.Table(), plan.Out)
	}
	return err
}

func scoreLibraryCommand() *cli.Command {
	return &cli.Command{
		Name:      "score-library",
		Usage:     "print as JSON how much of a library some folders of inputs, or of fizz's output, cover",
		ArgsUsage: "LIBRARY FOLDER...",
		Flags:     []cli.Flag{cacheFlag()},
		Action:    scoreLibrary,
	}
}

func scoreLibrary(c *cli.Context) error {
	if c.NArg() < 2 {
		return errors.New("score-library takes its flags, a library's name and folders of inputs")
	}
	subjects, err := library.Find("^" + regexp.QuoteMeta(c.Args().First()) + "$")
	if err != nil {
		return err
	}
	var tests []score.Test
	for _, dir := range c.Args().Tail() {
		plain, err := readSuite(dir, true)
		if tool.IsFizzOutput(dir) {
			plain, err = tool.FizzInputs(dir)
		}
		if err != nil {
			return err
		}
		tests = append(tests, plain...)
	}
	coverage, err := library.Score(c.Context, cache(c), subjects[0], tests)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{"goals": coverage.Goals, "covered": coverage.Covered, "tests": len(tests)})
}
