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

var clangVersion = sync.OnceValues(func() ([]byte, error) {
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

// Cache is a folder of finished builds, each named by the hash of all that went into it.
type Cache string

// Build returns the folder with the recipe's files, and follows the recipe only if there is none.
func (c Cache) Build(ctx context.Context, t task.Task, r Recipe) (string, error) {
	key, err := hash(t, r)
	if err != nil {
		return "", err
	}
	result := filepath.Join(string(c), key)
	if _, err := os.Stat(result); err == nil {
		return result, nil
	}
	if err := os.MkdirAll(string(c), 0o755); err != nil {
		return "", err
	}
	work, err := os.MkdirTemp(string(c), "work-")
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := r.follow(ctx, work); err != nil {
		return "", err
	}
	// The rename fails if another benchmark has finished the same build, which is as good.
	err = os.Rename(filepath.Join(work, "result"), result)
	if err != nil && !os.IsExist(err) {
		return "", err
	}
	return result, nil
}

func (r Recipe) follow(ctx context.Context, dir string) error {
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
	if err := os.Mkdir(filepath.Join(dir, "result"), 0o755); err != nil {
		return err
	}
	for _, name := range r.Keep {
		if err := os.Rename(filepath.Join(dir, name), filepath.Join(dir, "result", name)); err != nil {
			return err
		}
	}
	return nil
}

func hash(t task.Task, r Recipe) (string, error) {
	compiler, err := clangVersion()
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
