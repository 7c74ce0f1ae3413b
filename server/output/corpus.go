package output

import (
	"crypto/sha1"
	"encoding/hex"
	"path/filepath"
)

// AddInput adds an input to the corpus, named by its SHA-1 as libFuzzer names it.
func (d *Dir) AddInput(input []byte) error {
	sum := sha1.Sum(input)
	if err := d.write(filepath.Join(corpusFolder, hex.EncodeToString(sum[:])), input, 0o666); err != nil {
		return err
	}
	d.found.Store(true)
	return nil
}
