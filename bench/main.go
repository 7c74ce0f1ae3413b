// Command bench compares fizz with libFuzzer and AFL++, and measures how it scales.
// docs/benchmark.md describes the method.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"fizz/bench/harness"
)

func main() {
	app := &cli.App{
		Name:  "bench",
		Usage: "measure fizz beside libFuzzer and AFL++",
		Commands: []*cli.Command{
			runCommand(), librariesCommand(), bugsCommand(), scoreCommand(), scoreLibraryCommand(), scaleCommand(), diffCommand(),
			ordealCommand(), unitCommand(),
		},
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := app.RunContext(ctx, os.Args)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
}

// pathFlag makes its value absolute, since the tools run in other folders.
func pathFlag(name, value, usage string) cli.Flag {
	return &cli.GenericFlag{Name: name, Usage: usage, DefaultText: value, Value: new(absolutePath(value))}
}

type absolutePath string

func (p *absolutePath) Set(value string) error {
	*p = absolutePath(value)
	return nil
}

func (p *absolutePath) String() string {
	path, err := filepath.Abs(string(*p))
	if err != nil {
		return string(*p)
	}
	return path
}

func cacheFlag() cli.Flag {
	return pathFlag("cache", "build/bench/cache", "`folder` for sources and builds that are used again")
}

func cache(c *cli.Context) harness.Cache { return harness.Cache(c.String("cache")) }

func fizzFlag() cli.Flag { return pathFlag("fizz", "bin/fizz", "the fizz `program` to measure") }

func filterFlag() cli.Flag {
	return &cli.StringFlag{Name: "filter", Usage: "only tasks whose path matches this `regexp`"}
}

func timeFlag(value time.Duration) cli.Flag {
	return &cli.DurationFlag{Name: "time", Value: value, Usage: "length of each run"}
}
