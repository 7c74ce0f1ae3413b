package corpus

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"fizz/server/results/output"
)

// Add writes an input to a folder, under the name that libFuzzer would give it. It replaces no file.
func Add(folder string, input []byte) error {
	for path := filepath.Join(folder, output.InputName(input)); ; path += "+" {
		_, err := os.Lstat(path)
		if os.IsNotExist(err) {
			return writeWhole(path, folder, input)
		} else if err != nil {
			return err
		}
		there, err := readFile(path, MaxInputSize)
		if err == nil && bytes.Equal(there, input) {
			return nil
		}
	}
}

// writeWhole writes a temporary file and renames it, so that nobody sees it half written. It does not
// sync the file, because a campaign writes thousands of files in seconds.
func writeWhole(path, tempFolder string, data []byte) error {
	file, err := renameio.NewPendingFile(path, renameio.WithTempDir(tempFolder), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.File.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	return err
}
