package main

import (
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/bench/score"
	"fizz/bench/task"
)

func scoreCommand() *cli.Command {
	return &cli.Command{
		Name:      "score",
		Usage:     "print the coverage of one suite as JSON",
		ArgsUsage: "PROGRAM SUITE",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "raw", Usage: "the suite is files of bytes, not Test-Comp XML"},
			&cli.BoolFlag{Name: "m32", Usage: "build for 32 bits, whatever the program's .yml says"},
			cacheFlag(),
		},
		Action: scoreSuite,
	}
}

func scoreSuite(c *cli.Context) error {
	if c.NArg() != 2 {
		return errors.New("score takes its flags, a program and a suite's folder")
	}
	t, err := task.One(c.Args().First())
	if err != nil {
		return err
	}
	t.M32 = t.M32 || c.Bool("m32")
	tests, err := readSuite(c.Args().Get(1), c.Bool("raw"))
	if err != nil {
		return err
	}
	scorer, err := score.New(c.Context, cache(c), t)
	if err != nil {
		return err
	}
	s, err := scorer.Score(c.Context, tests)
	if err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"goals": scorer.Goals, "covered": len(s.Found), "error_reached": s.ErrorReached, "tests": s.Tests,
	})
}

func readSuite(dir string, raw bool) ([]score.Test, error) {
	if _, err := os.Stat(dir); err != nil {
		return nil, err
	}
	if raw {
		return score.ReadRaw(time.Time{}, dir)
	}
	return score.ReadXML(dir)
}
