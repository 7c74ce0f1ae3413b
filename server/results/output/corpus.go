package output

import (
	"crypto/sha1"
	"encoding/hex"
	"path/filepath"
)

// InputName is an input's name in corpus/: its SHA-1, as libFuzzer names it.
func InputName(input []byte) string {
	sum := sha1.Sum(input)
	return hex.EncodeToString(sum[:])
}

// AddInput adds an input to the corpus, unless it is there.
func (d *Dir) AddInput(input []byte) error {
	name := InputName(input)
	d.corpusMu.Lock()
	defer d.corpusMu.Unlock()
	if d.corpus[name] {
		return nil
	}
	// The user's copy of the same input stays the user's.
	path := filepath.Join(CorpusFolder, name)
	if !exists(d.join(path)) {
		if err := d.write(path, input, 0o666); err != nil {
			return err
		}
	}
	d.corpus[name] = true
	d.found.Store(true)
	if d.OnInput != nil {
		return d.OnInput(input)
	}
	return nil
}

// CorpusSize counts the inputs in the corpus.
func (d *Dir) CorpusSize() int {
	d.corpusMu.Lock()
	defer d.corpusMu.Unlock()
	return len(d.corpus)
}
