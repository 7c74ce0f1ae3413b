// Package corpus reads the inputs and dictionaries of fizz and of other tools, and trades inputs with them.
package corpus

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/trace"
)

// MaxEntries bounds the inputs of one listing.
const MaxEntries = 1_000_000

// aflReadme is the one file among AFL++'s crashes that is no input.
const aflReadme = "README.txt"

// Entry is an input that has not been read yet.
type Entry struct {
	// Name is its path. A member of an archive has the archive's path in front.
	Name string
	// Size is that of its file.
	Size int64
	// Hang says that the tool that found it saw it run out of time or memory.
	Hang bool

	open opener
}

// List returns the inputs in files and folders, for a target with this source of input. It knows
// the folders of fizz and AFL++ and Test-Comp's suites, at any depth, and leaves out their
// bookkeeping. In any other folder, each file that is not hidden is an input.
func List(source trace.Source, paths ...string) ([]Entry, error) {
	return list(source, paths, false)
}

// ListSeeds is List, but a zip file among the paths themselves is a set of inputs.
func ListSeeds(source trace.Source, paths ...string) ([]Entry, error) {
	return list(source, paths, true)
}

func list(source trace.Source, paths []string, opensZips bool) ([]Entry, error) {
	l := lister{typed: !source.Untyped(), visited: map[string]bool{}}
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read the inputs: %w; check the path", err)
		}
		switch {
		case info.IsDir():
			err = l.folder(path, place{})
		case opensZips && hasExtension(path, ".zip"):
			err = l.archive(path)
		default:
			err = l.file(path, info, place{})
		}
		if err != nil {
			return nil, err
		}
	}
	return l.entries, nil
}

// SmallestFirst sorts entries by size, with those that hang last.
func SmallestFirst(entries []Entry) {
	key := func(e Entry) int64 {
		if e.Hang {
			return e.Size + 1<<60
		}
		return e.Size
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return cmp.Compare(key(a), key(b)) })
}

type lister struct {
	typed   bool
	entries []Entry
	visited map[string]bool // symbolic links may form a loop
}

// place says what kind of folder a file lies in: one of hangs, or a Test-Comp suite.
type place struct{ hang, suite bool }

func (l *lister) add(e Entry) error {
	if len(l.entries) == MaxEntries {
		return fmt.Errorf("there are more than %d inputs, counted up to %s; check the path, or give fewer", MaxEntries, e.Name)
	}
	l.entries = append(l.entries, e)
	return nil
}

func (l *lister) file(path string, info fs.FileInfo, at place) error {
	if l.typed && hasExtension(path, ".zip") {
		return l.archive(path)
	}
	return l.add(Entry{Name: path, Size: info.Size(), Hang: at.hang, open: fileOpener(path)})
}

func (l *lister) folder(path string, at place) error {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || l.visited[resolved] {
		return err
	}
	l.visited[resolved] = true
	children, err := os.ReadDir(resolved)
	if err != nil {
		return fmt.Errorf("cannot list the inputs: %w; check its permissions", err)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(children, func(c fs.DirEntry) bool { return c.Name() == name })
	}
	at.suite = at.suite || l.typed && has(output.MetadataFile)
	holdsInputs, ofTool := layout(resolved, has)
	for _, child := range children {
		name := child.Name()
		if strings.HasPrefix(name, ".") || !holdsInputs(name) {
			continue
		}
		// Not Join, which would resolve a ".." wrongly after a symbolic link.
		full := strings.TrimSuffix(path, "/") + "/" + name
		info, err := os.Stat(full)
		switch {
		case os.IsNotExist(err): // a dangling link, or a running fuzzer has just deleted the file
			continue
		case err != nil:
			return fmt.Errorf("cannot read an input: %w; check its permissions", err)
		case info.IsDir() && (l.typed || !ofTool || name != output.SuiteFolder):
			inner := at
			inner.hang = at.hang || ofTool && (name == output.MemoryFolder || strings.HasPrefix(name, output.HangsFolder))
			err = l.folder(full, inner)
		case info.Mode().IsRegular() && (!at.suite || isTestName(name)):
			err = l.file(full, info, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// layout says which entries of a folder hold inputs, and whether it is a fuzzer's output.
func layout(path string, has func(name string) bool) (holdsInputs func(name string) bool, ofTool bool) {
	switch {
	case has(output.MarkerFile) || has(output.SummaryFile) && has(output.CorpusFolder):
		return func(name string) bool {
			return slices.Contains([]string{
				output.CorpusFolder, output.BugsFolder, output.HangsFolder, output.MemoryFolder, output.ExitsFolder, output.SuiteFolder,
			}, name)
		}, true
	case has(output.DescriptionFile) && has(output.InputFile):
		return func(name string) bool { return name == output.InputFile }, false
	case has("queue") && (has("fuzzer_stats") || has("fuzzer_setup") || has("plot_data") || has(".synced")):
		// AFL++ renames crashes to crashes.DATE when it resumes.
		return func(name string) bool {
			kind, _, _ := strings.Cut(name, ".")
			return kind == "queue" || kind == "crashes" || kind == "hangs"
		}, true
	case strings.HasPrefix(filepath.Base(path), "crashes"):
		return func(name string) bool { return name != aflReadme }, false
	default:
		return func(string) bool { return true }, false
	}
}

func isTestName(name string) bool { return hasExtension(name, ".xml") && name != output.MetadataFile }

func hasExtension(path, extension string) bool {
	return strings.EqualFold(filepath.Ext(path), extension)
}
