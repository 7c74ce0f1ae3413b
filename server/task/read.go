package task

import (
	"bytes"
	"fmt"
	"io"
	"os"
)

// maxFileSize bounds task and property files. Real ones have a few hundred bytes.
const maxFileSize = 1 << 20

// read returns a small text file's content, without its byte order mark.
func read(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", err)
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("%s is larger than 1 MiB; check that it is the right file", path)
	}
	return bytes.TrimPrefix(data, []byte("\ufeff")), nil
}
