package library

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"fizz/bench/proc"
	"fizz/bench/tool"
)

// builder compiles a subject in one way. Every step is cached, with the CPU time that it took.
type builder struct {
	*prepared
	compiler tool.Compiler
	// flags go to the compiler and the linker.
	flags []string
}

// build is a finished target.
type build struct {
	target  string
	objects []string
	cpu     time.Duration
}

// asShipped builds the subject with its own entry.
func (b builder) asShipped(ctx context.Context) (build, error) {
	entry, err := b.compile(ctx, b.source, b.Entry)
	if err != nil {
		return build{}, err
	}
	return b.link(ctx, entry)
}

// withDriver builds the subject with a driver from the folder c in the place of its entry.
func (b builder) withDriver(ctx context.Context, driver string) (build, error) {
	entryName, kind := "LLVMFuzzerTestOneInput", "-DHARNESS"
	if b.Program {
		entryName, kind = "main", "-DPROGRAM"
	}
	entry, err := b.compile(ctx, b.source, b.Entry, "-D"+entryName+"=bench_entry")
	if err != nil {
		return build{}, err
	}
	source, err := b.driverSource(ctx, driver)
	if err != nil {
		return build{}, err
	}
	objects, err := b.compile(ctx, source, driver+" corpus.c", kind)
	if err != nil {
		return build{}, err
	}
	return b.link(ctx, entry, objects)
}

// driverSource returns a folder with the driver, and with the seeds as C in corpus.c.
func (p *prepared) driverSource(ctx context.Context, driver string) (string, error) {
	texts, err := readOwn("driver.h", driver)
	if err != nil {
		return "", err
	}
	if texts["corpus.c"], err = corpusAsC(p.seeds); err != nil {
		return "", err
	}
	return p.cache.Folder(ctx, "driver", []any{texts}, texts.write)
}

func corpusAsC(dir string) (string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return "", err
	}
	text := []byte("#include \"driver.h\"\nconst struct input bench_corpus[] = {\n")
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		text = fmt.Appendf(text, "{%s, (const uint8_t *)%s, %d},\n", cString([]byte(path)), cString(data), len(data))
	}
	return string(fmt.Appendf(text, "};\nconst size_t bench_corpus_size = %d;\n", len(entries))), nil
}

func cString(data []byte) string {
	text := []byte{'"'}
	for _, b := range data {
		text = fmt.Appendf(text, `\%o`, b)
	}
	return string(append(text, '"'))
}

// compile returns a folder with an object for each of the files in the folder source.
func (b builder) compile(ctx context.Context, source, list string, more ...string) (string, error) {
	flags := slices.Concat([]string{"-w"}, b.flags, strings.Fields(b.Flags), more)
	if b.canaries != "" {
		flags = append(flags, "-include", filepath.Join(b.source, "canary.h"))
	}
	return b.step(ctx, "objects", source, []any{list, flags}, func(dir string) (commands [][]string) {
		for file := range strings.FieldsSeq(list) {
			object := filepath.Join(dir, filepath.Base(file)+".o")
			commands = append(commands, slices.Concat(b.compiler.For(isCxx(file)), flags, []string{"-c", file, "-o", object}))
		}
		return commands
	})
}

// link joins the objects in the folders with those of the subject's sources.
func (b builder) link(ctx context.Context, folders ...string) (result build, err error) {
	library, err := b.compile(ctx, b.source, b.Sources)
	if err != nil {
		return build{}, err
	}
	folders = append(folders, library)
	if b.canaries != "" {
		folders = append(folders, b.canaries)
	}
	for _, folder := range folders {
		entries, err := os.ReadDir(folder)
		if err != nil {
			return build{}, err
		}
		for _, entry := range entries {
			if filepath.Ext(entry.Name()) == ".o" {
				result.objects = append(result.objects, filepath.Join(folder, entry.Name()))
			}
		}
	}
	args := slices.Concat(b.flags, result.objects, strings.Fields(b.Libraries), []string{"-lm"})
	linked, err := b.step(ctx, "target", b.source, []any{args}, func(dir string) [][]string {
		return [][]string{slices.Concat(b.compiler.For(b.usesCxx()), args, []string{"-o", filepath.Join(dir, "target")})}
	})
	if err != nil {
		return build{}, err
	}
	result.target = filepath.Join(linked, "target")
	result.cpu, err = cpuOfSteps(append(folders, linked))
	return result, err
}

// step returns the cache's folder for the output of some commands, which run in the folder source.
func (b builder) step(ctx context.Context, kind, source string, key []any, commands func(dir string) [][]string) (string, error) {
	return b.cache.Folder(ctx, kind, append(key, source, b.compiler.Hash), func(dir string) error {
		var total time.Duration
		for _, command := range commands(dir) {
			cpu, err := proc.CPUTime(ctx, source, command...)
			if err != nil {
				return err
			}
			total += cpu
		}
		return os.WriteFile(filepath.Join(dir, "cpu-time"), []byte(total.String()), 0o644)
	})
}

func cpuOfSteps(folders []string) (total time.Duration, err error) {
	for _, folder := range folders {
		text, err := os.ReadFile(filepath.Join(folder, "cpu-time"))
		if err != nil {
			return 0, err
		}
		cpu, err := time.ParseDuration(string(text))
		if err != nil {
			return 0, err
		}
		total += cpu
	}
	return total, nil
}
