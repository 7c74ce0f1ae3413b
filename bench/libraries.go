package main

import (
	"errors"
	"regexp"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/bench/score"
	"fizz/bench/task"
	"fizz/bench/tool"
)

// The other harnesses are held out, to check on what was tuned with these.
const usualLibraries = "^(jsmn|rapidjson|stb_image|stb_truetype)$"

func harnessesFlag() cli.Flag {
	return &cli.StringFlag{Name: "harnesses", Value: "bench/libraries", Usage: "`folder` of libFuzzer harnesses"}
}

func librariesCommand() *cli.Command {
	return &cli.Command{
		Name:  "libraries",
		Usage: "run the tools side by side on libFuzzer harnesses of real libraries",
		Flags: comparisonFlags(time.Minute, "build/bench/libraries", harnessesFlag(),
			&cli.StringFlag{Name: "filter", Value: usualLibraries, Usage: "only libraries whose name matches this `regexp`"}),
		Action: func(c *cli.Context) error {
			tasks, err := task.Libraries(c.String("harnesses"), c.String("filter"))
			if err != nil {
				return err
			}
			return compareOn(c, tasks)
		},
	}
}

func scoreLibraryCommand() *cli.Command {
	return &cli.Command{
		Name:      "score-library",
		Usage:     "print as JSON how much of a library some folders of inputs, or of fizz's output, cover",
		ArgsUsage: "LIBRARY FOLDER...",
		Flags:     []cli.Flag{harnessesFlag(), cacheFlag()},
		Action:    scoreLibrary,
	}
}

func scoreLibrary(c *cli.Context) error {
	if c.NArg() < 2 {
		return errors.New("score-library takes its flags, a library's name and folders of inputs")
	}
	tasks, err := task.Libraries(c.String("harnesses"), "^"+regexp.QuoteMeta(c.Args().First())+"$")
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
	return printScore(c, tasks[0], tests)
}
