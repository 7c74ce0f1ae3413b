package output

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// streamFiles are the names that the embedded NATS server gives the files of its store.
var streamFiles = []string{"meta.inf", "meta.sum", "index.db", "thw.db", "sched.db", "o.dat", "[0-9]*.blk"}

// deleteResults deletes the results that fizz wrote, and starts a journal that marks what stays.
// The target is not among the results, because it may be the program that the next campaign runs.
func (d *Dir) deleteResults() error {
	// The summary goes last, so that a kill leaves no results without the arguments that they need.
	for _, name := range slices.Concat(d.ownFiles(), d.storeFiles(), []string{LedgerFile, SummaryFile}) {
		if err := os.Remove(d.join(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		d.prune(filepath.Dir(name))
	}
	for _, folder := range resultFolders {
		d.prune(folder)
	}
	next := newJournal(d.path)
	for _, name := range entries(d.path, resultFolders...) {
		next.note(version{name, leftMark})
	}
	d.journal = next
	defer next.unsaved.Reset()
	return d.write(MarkerFile, next.unsaved.Bytes(), 0o666)
}

func (d *Dir) ownFiles() (names []string) {
	listed := map[string]bool{}
	for v := range d.journal.written {
		listed[v.name] = true
	}
	for name := range listed {
		if d.journal.owns(name) && !d.behindLink(name) {
			names = append(names, name)
		}
	}
	return names
}

// storeFiles lists the NATS server's store, and its folders that are empty.
func (d *Dir) storeFiles() (names []string) {
	store := filepath.Join(StreamFolder, "jetstream")
	if d.behindLink(filepath.Join(store, "any")) {
		return nil
	}
	_ = fs.WalkDir(os.DirFS(d.path), store, func(name string, e fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // what cannot be listed stays
		}
		matches := slices.ContainsFunc(streamFiles, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, e.Name())
			return matched
		})
		if e.Type().IsRegular() && matches || e.IsDir() && len(entries(d.path, name)) == 0 {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// behindLink reports whether a symbolic link of the user's leads to a file. Such a file is in a
// folder of the user's, even if fizz once wrote it.
func (d *Dir) behindLink(name string) bool {
	for folder := filepath.Dir(name); folder != "."; folder = filepath.Dir(folder) {
		_, err := os.Readlink(d.join(folder))
		if err == nil && (folder != SuiteFolder || !d.linkedSuite) {
			return true
		}
	}
	return false
}

// prune removes a folder and its parents, as far as they are empty.
func (d *Dir) prune(folder string) {
	for folder != "." && unix.Rmdir(d.join(folder)) == nil {
		folder = filepath.Dir(folder)
	}
}

// Left lists what --overwrite left among the results, because fizz did not write it.
func (d *Dir) Left() []string {
	d.journal.mu.Lock()
	defer d.journal.mu.Unlock()
	return slices.Sorted(maps.Keys(d.journal.left))
}

// isResult reports whether an entry of a results folder counts as an earlier result. An input that
// --overwrite left does not for that campaign, but like any file in corpus/ it does for the next.
func (d *Dir) isResult(name string) bool {
	switch filepath.Dir(name) {
	case CorpusFolder:
		return d.mode != Overwrite || !d.journal.wasLeft(name)
	case SuiteFolder:
		return !d.journal.wasLeft(name)
	default:
		isFinding := exists(d.join(filepath.Join(name, InputFile))) || exists(d.join(filepath.Join(name, DescriptionFile)))
		return isFinding && !d.journal.wasLeft(name)
	}
}

// NameIsTaken reports whether a finding cannot have a name, since a file or folder has it.
func (d *Dir) NameIsTaken(name string) bool {
	return slices.ContainsFunc(findingFolders, func(parent string) bool { return exists(d.join(filepath.Join(parent, name))) })
}

// entries lists what some folders of an output folder hold, by their names in the output folder.
func entries(output string, folders ...string) (names []string) {
	for _, folder := range folders {
		listed, _ := os.ReadDir(filepath.Join(output, folder)) // one that is not there holds nothing
		for _, entry := range listed {
			names = append(names, filepath.Join(folder, entry.Name()))
		}
	}
	return names
}
