package unit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"fizz/server/unit/testfile"
)

// newFiles checks the sources and the places of their tests, before any work is done.
func newFiles(o *Options) (files []*file, err error) {
	sources := map[string]string{}
	for _, path := range o.Files {
		info, err := os.Stat(path)
		name := filepath.Base(path)
		switch {
		case err != nil:
			return nil, fmt.Errorf("cannot read a source: %w; check its path", err)
		case !info.Mode().IsRegular() || filepath.Ext(path) != ".c":
			return nil, fmt.Errorf("%s is not a C source; name files that end in .c", path)
		case strings.ContainsAny(absolute(path), "\"\n\r") || strings.Contains(path, "??"):
			return nil, fmt.Errorf("no test could include %q, since C has no way to spell that name; rename it", absolute(path))
		case sources[name] != "":
			return nil, fmt.Errorf("%s and %s would both get test_%s; test them one at a time, with different -o", sources[name], path, name)
		}
		sources[name] = path
		f := &file{Options: o, report: &Report{Path: path}}
		f.tests.Path, f.faults.Path = filepath.Join(o.Output, "test_"+name), filepath.Join(o.Output, "findings_"+name)
		if err := errors.Join(f.mayReplace(f.tests.Path), f.mayReplace(f.faults.Path)); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}

func absolute(path string) string {
	whole, _ := filepath.Abs(path) // without a current folder, the file could not have been found
	return whole
}

func (f *file) mayReplace(path string) error {
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("%w; choose another folder with -o", err)
	case !f.Overwrite && !testfile.Unedited(text):
		return fmt.Errorf("%s has been edited, or fizz did not write it, and new tests would replace it; "+
			"choose another folder with -o, or give --overwrite", path)
	default:
		return nil
	}
}

func (f *file) write(content *testfile.File) error {
	if err := f.mayReplace(content.Path); err != nil { // the user may have been at work meanwhile
		return err
	}
	if err := os.MkdirAll(filepath.Dir(content.Path), 0o777); err != nil {
		return fmt.Errorf("%w; choose another folder with -o", err)
	}
	return renameio.WriteFile(content.Path, content.Text(), 0o666)
}

// removeOldFaults removes reproducers that the whole file no longer has, unless the user has edited them.
func (f *file) removeOldFaults() error {
	text, err := os.ReadFile(f.faults.Path)
	if err != nil || len(f.Functions) > 0 || !testfile.Unedited(text) {
		return nil
	}
	return os.Remove(f.faults.Path)
}
