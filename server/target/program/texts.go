package program

import (
	"crypto/md5"
	"fmt"
	"os"
	"strings"
	"sync"

	"fizz/server/build/files"
	"fizz/server/target/csource"
)

const maxSourceFile = 64 << 20

// texts holds the sources that have been asked for. Each is read once, so that an edit during a
// campaign does not turn one bug into two.
type texts struct {
	mu        sync.Mutex
	checksums map[string]string // MD5, where clang gives it
	read      map[string]*csource.Outline
}

func (t *texts) expect(path, checksum string) {
	if t.checksums == nil {
		t.checksums = map[string]string{}
	}
	if checksum != "" {
		t.checksums[path] = checksum
	}
}

// Text returns a source of the program, or nil if it cannot be read or has changed since the build.
func (p *Program) Text(path string) *csource.Outline {
	t := &p.texts
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.read == nil {
		t.read = map[string]*csource.Outline{}
	}
	text, asked := t.read[path]
	if !asked {
		text = readSource(path, t.checksums[path])
		t.read[path] = text
	}
	return text
}

func readSource(path, checksum string) *csource.Outline {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return nil // a #line directive may name a pipe or a device
	}
	data, err := files.Read(path, maxSourceFile)
	if err != nil || checksum != "" && !strings.EqualFold(checksum, fmt.Sprintf("%x", md5.Sum(data))) {
		return nil
	}
	return csource.New(data).Outline()
}
