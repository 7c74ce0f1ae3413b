package output

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// publish has fill make a file or folder at a temporary path, and renames that to name.
// It does not fsync: a campaign writes thousands of files in seconds.
func (d *Dir) publish(name string, fill func(temp string) error) error {
	temp := filepath.Join(d.path, tempFolder, strconv.FormatUint(d.temporaries.Add(1), 10))
	err := fill(temp)
	if err == nil {
		err = os.Rename(temp, d.join(name))
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w; check that the folder exists and its disk has room",
			d.join(name), err)
	}
	return nil
}

// write replaces a file of the folder atomically.
func (d *Dir) write(name string, data []byte, mode os.FileMode) error {
	return d.publish(name, func(temp string) error { return os.WriteFile(temp, data, mode) })
}

func encode(v any) ([]byte, error) {
	data, err := json.MarshalIndent(v, "", "  ")
	return append(data, '\n'), err
}
