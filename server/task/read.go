package task

import (
	"fmt"

	"fizz/server/files"
)

// maxFileSize bounds task and property files. Real ones have a few hundred bytes.
const maxFileSize = 1 << 20

// read returns a small text file's content, decoded as its byte order mark says.
func read(path string) ([]byte, error) {
	text, err := files.ReadText(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", err)
	}
	return text, nil
}
