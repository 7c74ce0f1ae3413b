package testfile

import (
	"bytes"
	"crypto/sha256"
	"fmt"

	"fizz/server/target/csource"
)

const sealPrefix = "\n// fizz unit replaces this file only while it has this checksum: "

func seal(text string) []byte {
	sum := sha256.Sum256([]byte(text))
	return fmt.Appendf([]byte(text), "%s%x\n", sealPrefix, sum[:8])
}

// Unedited reports whether a file is as fizz wrote it, but for line endings and a byte order mark.
func Unedited(text []byte) bool {
	text = bytes.TrimPrefix(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte(csource.BOM))
	at := bytes.LastIndex(text, []byte(sealPrefix))
	return at >= 0 && bytes.Equal(text, seal(string(text[:at])))
}
