// Package ordeal mistreats fizz, and checks that its results stay whole and true.
package ordeal

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"

	"fizz/bench/proc"
)

// Ordeal is the setting of the trials.
type Ordeal struct {
	Fizz string
	// Root is the repository, and Dir a folder for the targets and their campaigns.
	Root, Dir string
	Random    *rand.Rand
	// Report gets each fault, and a line for each trial.
	Report io.Writer
	// Faults counts what went wrong so far.
	Faults int
}

func (o *Ordeal) say(format string, args ...any) { _, _ = fmt.Fprintf(o.Report, format+"\n", args...) }

func (o *Ordeal) blame(where string, faults []string) {
	for _, fault := range faults {
		o.say("FAULT %s: %s", where, fault)
	}
	o.Faults += len(faults)
}

func (o *Ordeal) source(name string) string {
	return filepath.Join(o.Root, "bench", "ordeal", "programs", name)
}

// build makes a target called name with fizz.
func (o *Ordeal) build(ctx context.Context, name, source string, flags ...string) (string, error) {
	target := filepath.Join(o.Dir, name)
	args := []string{o.Fizz, "build", "-o", target, o.source(source), "--", "-I", filepath.Join(o.Root, "server", "target", "abi")}
	_, err := proc.Output(ctx, o.Dir, append(args, flags...)...)
	return target, err
}

// fresh makes an empty folder in Dir.
func (o *Ordeal) fresh(name ...string) (string, error) {
	dir := filepath.Join(o.Dir, filepath.Join(name...))
	if err := os.RemoveAll(dir); err != nil {
		return "", err
	}
	return dir, os.MkdirAll(dir, 0o755)
}

func names(dir string) []string {
	entries, _ := os.ReadDir(dir) // a missing folder is an empty one
	var list []string
	for _, entry := range entries {
		list = append(list, entry.Name())
	}
	return list
}
