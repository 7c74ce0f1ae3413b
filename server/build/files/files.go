// Package files reads files that fizz cannot trust to be small.
package files

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/dustin/go-humanize"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// TooLarge is the error of a file that has more bytes than its limit.
type TooLarge struct {
	Name  string
	Limit int64
}

func (e TooLarge) Error() string {
	return fmt.Sprintf("%s is larger than %s, the most that fizz reads", e.Name, spell(e.Limit))
}

func spell(bytes int64) string {
	return strings.Replace(humanize.IBytes(uint64(bytes)), ".0 ", " ", 1)
}

// ReadAll reads up to limit bytes. It does not go by a file's size, since a pipe has none.
func ReadAll(name string, r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, TooLarge{name, limit}
	}
	return data, err
}

// Read is ReadAll for a path.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(path, file, limit)
}

// Decode converts a file's text to UTF-8 according to its byte order mark, and drops the mark.
func Decode(name string, data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, fmt.Errorf("cannot decode %s: %w; save it as UTF-8", name, err)
	}
	return text, nil
}

// ReadText is Read and Decode.
func ReadText(path string, limit int64) ([]byte, error) {
	data, err := Read(path, limit)
	if err != nil {
		return nil, err
	}
	return Decode(path, data)
}

// Hash returns a file's SHA-256 in hexadecimal. fizz uses it to tell builds of a target apart.
func Hash(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := sha256.New()
	if _, err := io.Copy(sum, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
