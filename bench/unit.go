package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"

	"github.com/urfave/cli/v2"

	"fizz/bench/unit"
)

func unitCommand() *cli.Command {
	return &cli.Command{
		Name:  "unit",
		Usage: "score the tests that fizz unit writes for real libraries",
		Flags: []cli.Flag{
			fizzFlag(), cacheFlag(), pathFlag("out", "build/bench/unit", "`folder` for the tests and their scores"),
			&cli.StringFlag{Name: "filter", Usage: "only libraries whose name matches this `regexp`"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "the seed of fizz"},
			&cli.IntFlag{Name: "jobs", Value: runtime.NumCPU(), Usage: "the jobs of fizz, which change no score"},
			&cli.IntFlag{Name: "mutants", Value: 120, Usage: "the size of each library's sample"},
		},
		Action: measureUnit,
	}
}

func measureUnit(c *cli.Context) error {
	filter, err := regexp.Compile(c.String("filter"))
	if err != nil {
		return err
	}
	row := func(name string, s unit.Score) {
		fmt.Printf("| %s | %v | %d | %v | %v | %v | %d | %d | %.1f s |\n", name, s.Functions, s.Tests, s.Branches, s.MCDC, s.Mutants,
			s.Findings, s.Warnings, s.CPU.Seconds()/float64(max(s.Functions.Count, 1)))
	}
	fmt.Println("| library | functions with tests | tests | branches | MC/DC | mutants caught | findings | warnings | CPU a function |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
	var all, heldOut unit.Score
	for _, library := range unit.Libraries {
		if !filter.MatchString(library.Name) {
			continue
		}
		folder, err := library.Fetch(c.Context, filepath.Join(c.String("cache"), "sources"))
		if err != nil {
			return err
		}
		var sum unit.Score
		for _, file := range library.Files {
			score, err := unit.Run{
				Fizz: c.String("fizz"), Seed: c.Uint64("seed"), Jobs: c.Int("jobs"), Folder: folder, File: file,
				Out: filepath.Join(c.String("out"), library.Name), Mutants: c.Int("mutants") / len(library.Files),
			}.Measure(c.Context)
			if err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
			sum.Add(score)
		}
		row(library.Name, sum)
		all.Add(sum)
		if library.HeldOut {
			heldOut.Add(sum)
		}
	}
	row("all", all)
	row("held out", heldOut)
	return nil
}
