package output

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"fizz/server/build/files"
)

// maxJSON bounds summary.json and finding.json.
const maxJSON = 64 << 20

var errNewer = errors.New("use a newer fizz")

// ReadSummary reads an output folder's summary.json. It changes nothing, and works while a
// campaign runs. The error wraps fs.ErrNotExist if there is no summary.
func ReadSummary(dir string) (*Summary, error) {
	path := filepath.Join(dir, SummaryFile)
	// A newer format may give a field another type, so the version is read alone first.
	var version struct{ Format int }
	s := new(Summary)
	err := readJSON(path, &version, s)
	switch {
	case version.Format > Format:
		return nil, fmt.Errorf("%s has format %d, and this fizz reads up to format %d; %w",
			dir, version.Format, Format, errNewer)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s holds no results: %w; give the folder that fizz fuzz or fizz run wrote", dir, err)
	case err != nil:
		return nil, err
	case version.Format < 1:
		return nil, fmt.Errorf("%s names no format, so fizz did not write it; give a campaign's output folder", path)
	}
	return s, nil
}

// readJSON decodes a file into each of the values in turn.
func readJSON(path string, values ...any) error {
	data, err := files.Read(path, maxJSON)
	if err != nil {
		return err
	}
	for _, v := range values {
		if err := json.Unmarshal(data, v); err != nil {
			return fmt.Errorf("%s is damaged: %w", path, err)
		}
	}
	return nil
}
