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
		if _, err := os.Lstat(path); os.IsNotExist(err) {
			return writeWhole(path, folder, input)
		} else if err != nil {
			return err
		}
		if there, err := readAll(path, fileOpener(path), MaxInputSize); err == nil && bytes.Equal(there, input) {
			return nil
		}
	}
}

// writeWhole does not wait for the disk: a campaign writes thousands of files in seconds.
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
