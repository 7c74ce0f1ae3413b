package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
)

// fixedFiles are fizz's by their names, so the journal need not grow with each of their versions.
var fixedFiles = []string{MarkerFile, SummaryFile, LedgerFile, TargetFile}

// publish has fill make a file or folder at a temporary path, and renames that to name.
// It does not fsync: a campaign writes thousands of files in seconds.
func (d *Dir) publish(name string, fill func(temp string) error) error {
	number := strconv.FormatUint(d.temporaries.Add(1), 10)
	err := d.publishFrom(filepath.Join(d.path, tempFolder, number), name, fill)
	if errors.Is(err, syscall.EXDEV) { // a link leads to another file system
		err = d.publishFrom(filepath.Join(d.path, filepath.Dir(name), tempFolder+"-"+number), name, fill)
	}
	if err == nil {
		return nil
	}
	errno, ok := errors.AsType[syscall.Errno](err)
	if ok {
		err = errno // without the temporary name
	}
	return fmt.Errorf("cannot write %s: %w; all that was written before is whole, "+
		"so check that the folder exists and its disk has room, then go on with --resume", d.join(name), err)
}

func (d *Dir) publishFrom(temp, name string, fill func(temp string) error) error {
	err := fill(temp)
	if err == nil && !slices.Contains(fixedFiles, name) {
		err = d.journal.add(name, temp)
	}
	if err == nil {
		err = os.Rename(temp, d.join(name))
	}
	if err != nil {
		_ = os.RemoveAll(temp) // the first error is the one to tell
	}
	return err
}

// write replaces a file of the folder atomically.
func (d *Dir) write(name string, data []byte, mode os.FileMode) error {
	return d.publish(name, func(temp string) error { return os.WriteFile(temp, data, mode) })
}

func encode(v any) ([]byte, error) {
	data, err := json.MarshalIndent(v, "", "  ")
	return append(data, '\n'), err
}
