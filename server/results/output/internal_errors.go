package output

import (
	"errors"
	"os"
	"path/filepath"
)

const (
	// InternalErrorsFolder holds a folder for each place at which fizz itself has failed.
	InternalErrorsFolder = "internal-errors"
	// StackFile is beside InputFile in each of them.
	StackFile = "stack"
	// MaxInternalErrors bounds those folders.
	MaxInternalErrors = 10
)

// ErrEnoughInternalErrors says that InternalErrorsFolder is full.
var ErrEnoughInternalErrors = errors.New(InternalErrorsFolder + "/ is full")

// AddInternalError saves a failure of fizz under a name, unless one of that name is there, and
// returns the path of its folder. Calls must not overlap.
func (d *Dir) AddInternalError(name string, input, stack []byte) (string, error) {
	folder := filepath.Join(InternalErrorsFolder, name)
	if _, err := os.Stat(d.join(folder)); err == nil {
		return d.join(folder), nil
	}
	if err := os.MkdirAll(d.join(InternalErrorsFolder), 0o777); err != nil {
		return "", err
	}
	saved, err := os.ReadDir(d.join(InternalErrorsFolder))
	if err != nil {
		return "", err
	}
	if len(saved) >= MaxInternalErrors {
		return "", ErrEnoughInternalErrors
	}
	d.found.Store(true)
	return d.join(folder), d.publish(folder, func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		return errors.Join(
			os.WriteFile(filepath.Join(temp, InputFile), input, 0o666),
			os.WriteFile(filepath.Join(temp, StackFile), stack, 0o666))
	})
}
