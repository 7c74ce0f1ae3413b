package library

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fizz/bench/proc"
	"fizz/bench/report"
	"fizz/bench/score"
	"fizz/bench/tool"
)

// patches has the file bugs/SUBJECT/NUMBER-NAME.patch for each planted bug. Its text begins with a
// description, the kind of bug, and a shell command that prints a witness.
//
//go:embed bugs
var patches embed.FS

var patchHeader = regexp.MustCompile(`(?m)^Kind: (.*)\nWitness: (.*)\n\n`)

// Bug is a planted bug.
type Bug struct {
	report.Bug
	// Number is what its canary is called with.
	Number int
	// Witness is a shell script that prints an input which triggers it. It may use the folder $seeds.
	Witness string
	Patch   string
}

// WithBugs returns those of the subjects that have planted bugs, with their bugs.
func WithBugs(subjects []Subject) (planted []Subject, err error) {
	for _, s := range subjects {
		names, _ := fs.Glob(patches, "bugs/"+s.Name+"/*.patch") // the pattern is valid
		for _, name := range names {
			bug, err := readBug(s.Name, name)
			if err != nil {
				return nil, err
			}
			s.Bugs = append(s.Bugs, bug)
		}
		if len(s.Bugs) > 0 {
			planted = append(planted, s)
		}
	}
	return planted, nil
}

func readBug(subject, file string) (Bug, error) {
	text, err := patches.ReadFile(file)
	if err != nil {
		return Bug{}, err
	}
	name := strings.TrimSuffix(path.Base(file), ".patch")
	digits, _, _ := strings.Cut(name, "-")
	number, err := strconv.Atoi(digits)
	header := patchHeader.FindStringSubmatch(string(text))
	if err != nil || number >= len(boardRows{}) || header == nil {
		return Bug{}, fmt.Errorf("%s needs a number below %d in its name, and the lines Kind and Witness", file, len(boardRows{}))
	}
	_, patch, _ := strings.Cut(string(text), header[0])
	return Bug{report.Bug{Task: subject, Name: name, Kind: header[1]}, number, header[2], patch}, nil
}

// plant gives the subject a patched copy of its source, and the canaries.
func (p *prepared) plant(ctx context.Context) error {
	own, err := readOwn("canary.h")
	if err != nil {
		return err
	}
	for _, bug := range p.Bugs {
		own["planted.patch"] += bug.Patch
	}
	// The copy is of links, and patch replaces the files that it changes.
	const script = `cp -al "$1/." .; patch --batch --no-backup-if-mismatch -p1 -i planted.patch`
	original := p.source
	p.source, err = p.cache.Folder(ctx, "planted", []any{original, own}, func(dir string) error {
		if err := own.write(dir); err != nil {
			return err
		}
		return shell(ctx, dir, script, original)
	})
	if err == nil {
		p.canaries, err = p.compileCanaries(ctx)
	}
	return err
}

func (p *prepared) compileCanaries(ctx context.Context) (string, error) {
	texts, err := readOwn("canary.h", "canary.c")
	if err != nil {
		return "", err
	}
	source, err := p.cache.Folder(ctx, "canary", []any{texts}, texts.write)
	if err != nil {
		return "", err
	}
	clang, err := tool.Clang()
	if err != nil {
		return "", err
	}
	return builder{&prepared{cache: p.cache}, clang, []string{"-O2", "-fPIC"}}.compile(ctx, source, "canary.c")
}

// checkBugs makes sure that each bug can be triggered, and that no seed does it.
func (p *prepared) checkBugs(ctx context.Context) error {
	seeds, err := (&tool.Bytes{Seeds: p.seeds}).ReadSeeds()
	if err != nil {
		return err
	}
	bySeeds, err := p.triggeredBy(ctx, seeds...)
	if err != nil {
		return err
	}
	for _, bug := range p.Bugs {
		witness, err := proc.Output(ctx, p.source, "env", "seeds="+p.seeds, "sh", "-euc", bug.Witness)
		if err != nil {
			return err
		}
		byWitness, err := p.triggeredBy(ctx, score.Test{Data: witness})
		switch {
		case err != nil:
			return err
		case slices.Contains(bySeeds, bug):
			return fmt.Errorf("a seed triggers the bug %s, so no tool has to search for it", bug.Name)
		case len(witness) > maxSeedSize || !slices.Contains(byWitness, bug):
			return fmt.Errorf("the bug %s has no witness of at most %d bytes that triggers it", bug.Name, maxSeedSize)
		}
	}
	return nil
}

// triggeredBy runs each input in a new process of a build that has no fuzzer.
func (p *prepared) triggeredBy(ctx context.Context, inputs ...score.Test) (triggered []Bug, err error) {
	dir, err := os.MkdirTemp("", "bench-replay-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	// With all mended, one bug cannot hide a later one.
	b := board(filepath.Join(dir, "board"))
	if err := b.create(true); err != nil {
		return nil, err
	}
	if _, err := p.replay(ctx, dir, inputs, b.setting()); err != nil {
		return nil, err
	}
	rows, err := b.read()
	for _, bug := range p.Bugs {
		if rows[bug.Number].Triggered != 0 {
			triggered = append(triggered, bug)
		}
	}
	return triggered, err
}
