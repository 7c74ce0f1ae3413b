// Package harness builds a task with one of the embedded C harnesses, and caches the result.
package harness

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/hex"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"fizz/bench/proc"
	"fizz/bench/task"
)

//go:embed c
var sources embed.FS

// ClangVersion returns what clang says of itself.
var ClangVersion = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("clang", "--version").Output()
})

// Recipe says how to build a task. Its commands run in a folder with the harnesses under c/.
type Recipe struct {
	// Prepare, if set, runs first. Version stands for it in the cache's key.
	Prepare  func(dir string) error
	Version  string
	Commands [][]string
	// Keep lists the files that make up the result.
	Keep []string
}

// Build returns the folder with the recipe's files, and follows the recipe only if there is none.
func (c Cache) Build(ctx context.Context, t task.Task, r Recipe) (string, error) {
	key, err := hash(t, r)
	if err != nil {
		return "", err
	}
	return c.Folder(ctx, "task", []any{key}, func(result string) error { return r.follow(ctx, result) })
}

func (r Recipe) follow(ctx context.Context, result string) error {
	dir := filepath.Join(result, "work")
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	if r.Prepare != nil {
		if err := r.Prepare(dir); err != nil {
			return err
		}
	}
	for _, command := range r.Commands {
		if _, err := proc.Output(ctx, dir, command...); err != nil {
			return err
		}
	}
	for _, name := range r.Keep {
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(result, name)); err != nil {
			return err
		}
	}
	return os.RemoveAll(dir)
}

func hash(t task.Task, r Recipe) (string, error) {
	compiler, err := ClangVersion()
	if err != nil {
		return "", fmt.Errorf("clang --version: %w", err)
	}
	program, err := os.ReadFile(t.Path)
	if err != nil {
		return "", err
	}
	// Where the task lies does not matter, but its extension tells clang how to read it.
	commands := strings.ReplaceAll(fmt.Sprint(r.Commands), t.Path, filepath.Ext(t.Path))
	content := fmt.Appendf(program, "%s %s %s %s", compiler, t.Width(), r.Version, commands)
	err = fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		source, err := sources.ReadFile(path)
		content = append(content, source...)
		return err
	})
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:12]), err
}
