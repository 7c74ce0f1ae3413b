package library

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"fizz/bench/harness"
	"fizz/bench/proc"
)

//go:embed fetch.sh
var fetchScript string

// maxSeedSize is the longest input that libFuzzer and fizz make, unless a seed is longer.
const maxSeedSize = 4096

// prepared is a subject whose source and inputs are in the cache.
type prepared struct {
	Subject
	cache  harness.Cache
	source string
	// seeds is a folder, which may be empty. dictionary is a file, or "".
	seeds, dictionary string
	// canaries is the folder with their object file, if the subject has bugs.
	canaries string
	// checkedReplayer is set before any run begins.
	checkedReplayer string
}

func (s Subject) prepare(ctx context.Context, cache harness.Cache) (*prepared, error) {
	source, err := s.unpack(ctx, cache)
	if err != nil {
		return nil, err
	}
	script := fmt.Sprintf("source=$1\nmkdir seeds\n%s\nfind seeds -type f -size +%dc -delete", s.Inputs, maxSeedSize)
	inputs, err := cache.Folder(ctx, "inputs", []any{source, script}, func(dir string) error {
		return shell(ctx, dir, script, source)
	})
	if err != nil {
		return nil, err
	}
	p := &prepared{Subject: s, cache: cache, source: source, seeds: filepath.Join(inputs, "seeds")}
	dictionary := filepath.Join(inputs, "dictionary")
	if _, err := os.Stat(dictionary); err == nil {
		p.dictionary = dictionary
	}
	if len(s.Bugs) > 0 {
		return p, p.plant(ctx)
	}
	return p, nil
}

// unpack returns the folder with the configured source.
func (s Subject) unpack(ctx context.Context, cache harness.Cache) (string, error) {
	own, err := readOwn(strings.Fields(s.Own)...)
	if err != nil {
		return "", err
	}
	return cache.Folder(ctx, "source", []any{s.Package, s.Configure, own}, func(dir string) error {
		if s.Package != "" {
			if err := shell(ctx, dir, fetchScript, s.Package); err != nil {
				return fmt.Errorf("fetching %s: %w", s.Package, err)
			}
		}
		if err := own.write(dir); err != nil {
			return err
		}
		return shell(ctx, dir, s.Configure)
	})
}

func shell(ctx context.Context, dir, script string, args ...string) error {
	// A make that a script starts must not take the variables of the make that started the benchmark.
	command := []string{"env", "-u", "MAKEFLAGS", "LC_ALL=C", "sh", "-euc", script, "sh"}
	_, err := proc.Output(ctx, dir, append(command, args...)...)
	return err
}

// files has the text of each file by its name.
type files map[string]string

func readOwn(names ...string) (files, error) {
	texts := files{}
	for _, name := range names {
		text, err := ownFiles.ReadFile("c/" + name)
		if err != nil {
			return nil, err
		}
		texts[name] = string(text)
	}
	return texts, nil
}

func (f files) write(dir string) (err error) {
	for name, text := range f {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return err
}
