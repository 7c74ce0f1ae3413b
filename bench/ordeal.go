package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/bench/ordeal"
)

func ordealCommand() *cli.Command {
	return &cli.Command{
		Name:  "ordeal",
		Usage: "kill fizz, corrupt its shared memory and compare it with plain builds, and check that nothing is lost or false",
		Flags: []cli.Flag{
			&cli.IntFlag{Name: "kills", Value: 200, Usage: "times to kill and resume fizz"},
			&cli.IntFlag{Name: "regions", Value: 1_000_000, Usage: "outputs of a target to damage"},
			&cli.IntFlag{Name: "programs", Value: 500, Usage: "generated programs on which to compare verdicts with a plain build's"},
			&cli.DurationFlag{Name: "time", Value: 10 * time.Second, Usage: "length of each campaign on a target that scribbles"},
			&cli.Uint64Flag{Name: "seed", Value: 1, Usage: "seed of the moments and the damage, and of the first program"},
			pathFlag("out", "build/bench/ordeal", "`folder` for the targets and their campaigns"),
			fizzFlag(),
		},
		Action: runOrdeal,
	}
}

func runOrdeal(c *cli.Context) error {
	root, err := os.Getwd()
	if err != nil {
		return err
	}
	o := &ordeal.Ordeal{
		Fizz: c.String("fizz"), Root: root, Dir: c.String("out"),
		Random: rand.New(rand.NewPCG(c.Uint64("seed"), 0)), Report: os.Stdout,
	}
	err = os.MkdirAll(o.Dir, 0o755)
	if err == nil && c.Int("kills") > 0 {
		err = o.Kills(c.Context, c.Int("kills"))
	}
	if err == nil && c.Duration("time") > 0 {
		err = o.Scribbles(c.Context, c.Duration("time"))
	}
	if err == nil && c.Int("regions") > 0 {
		err = o.Regions(c.Context, c.Int("regions"))
	}
	if err == nil && c.Int("programs") > 0 {
		err = o.Verdicts(c.Context, c.Uint64("seed"), c.Int("programs"), ordeal.Executors...)
	}
	if err != nil {
		return err
	}
	if o.Faults > 0 {
		return cli.Exit(fmt.Sprint("Faults: ", o.Faults), 1)
	}
	fmt.Println("No fault: nothing was lost, half-written, false or left behind, and nothing panicked.")
	return nil
}
