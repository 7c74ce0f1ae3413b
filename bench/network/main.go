// Command network measures workers and shared campaigns, with real processes on loopback.
// docs/scaling.md describes it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

func main() {
	l := &lab{}
	flag.StringVar(&l.fizz, "fizz", "bin/fizz", "the fizz to measure")
	flag.StringVar(&l.dir, "out", "build/bench/network", "where to make a `folder` for targets, results and logs")
	flag.StringVar(&l.tasks, "tasks", "", "a `folder` of ECA tasks, or one with such a folder named ECA")
	flag.StringVar(&l.filter, "filter", "", "use only the tasks whose names hold this `text`")
	flag.DurationVar(&l.time, "time", 10*time.Second, "the length of each campaign")
	flag.IntVar(&l.seeds, "seeds", 4, "seeds for each ECA task")
	flag.IntVar(&l.kills, "kills", 50, "how many processes to kill")
	only := flag.String("only", "workers,members,kills,load", "the `parts` to run")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM)
	err := l.run(ctx, strings.Split(*only, ","))
	if stop(); err != nil {
		fmt.Fprintln(os.Stderr, "network:", err)
		os.Exit(1)
	}
}

func (l *lab) run(ctx context.Context, names []string) (err error) {
	parts := map[string]func(context.Context) error{"workers": l.workers, "members": l.members, "kills": l.killing, "load": l.load}
	if slices.ContainsFunc(names, func(name string) bool { return parts[name] == nil }) || l.seeds < 1 || flag.NArg() > 0 {
		return errors.New("--only takes workers, members, kills and load, and --seeds at least 1; see --help")
	}
	if l.tasks == "" && (slices.Contains(names, "members") || slices.Contains(names, "load")) {
		return errors.New("members and load need ECA tasks; give --tasks, or --only workers,kills")
	}
	if l.fizz, err = filepath.Abs(l.fizz); err != nil {
		return err
	}
	if err := os.MkdirAll(l.dir, 0o777); err != nil {
		return err
	}
	if l.dir, err = os.MkdirTemp(l.dir, "run-"); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "results and logs are in", l.dir)
	for _, name := range names {
		ctx, cancel := context.WithCancel(ctx)
		err = errors.Join(err, parts[name](ctx))
		cancel() // which ends whatever a failed part has left
	}
	return err
}

// verdict prints a figure beside its aim.
func verdict(what string, ratio, aim float64) {
	word := "met"
	if ratio < aim {
		word = "MISSED"
	}
	fmt.Printf("%s: %.2f (aim %.1f: %s)\n\n", what, ratio, aim, word)
}
