package libfuzzer

import (
	"crypto/sha1"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"fizz/server/search/corpus"
)

// growingFolder is the first corpus folder. It gets the new inputs, and other processes may add theirs.
// Its methods may be called concurrently.
type growingFolder struct {
	path   string // empty if the user gave no folder
	reload time.Duration

	mu sync.Mutex
	// known has every seed and every input of the folder, so that none is written or read twice.
	known map[[sha1.Size]byte]bool
	added int

	// Only arrivals uses these.
	names    map[string]bool
	lastLook time.Time
}

func newGrowingFolder(j *job) *growingFolder {
	f := &growingFolder{
		reload: time.Duration(j.number("reload")) * time.Second,
		known:  map[[sha1.Size]byte]bool{sha1.Sum(nil): true}, names: map[string]bool{},
	}
	if len(j.paths) > 0 {
		f.path = j.paths[0]
		f.newFiles() // these are among the seeds
	}
	return f
}

func (f *growingFolder) isNew(input []byte) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	sum := sha1.Sum(input)
	known := f.known[sum]
	f.known[sum] = true
	return !known
}

// add is called with one input at a time.
func (f *growingFolder) add(input []byte) error {
	if !f.isNew(input) {
		return nil
	}
	f.added++
	if f.path == "" {
		return nil
	}
	if err := corpus.Add(f.path, input); err != nil {
		return fmt.Errorf("cannot add an input to %s: %w; give a first folder that you can write to", f.path, err)
	}
	return nil
}

// arrivals returns what other processes have added since the last look.
func (f *growingFolder) arrivals() (inputs [][]byte) {
	if f.path == "" || f.reload <= 0 || time.Since(f.lastLook) < f.reload {
		return nil
	}
	for _, path := range f.newFiles() {
		input, err := readInput(path)
		if err == nil && f.isNew(input) { // its writer may have removed it again
			inputs = append(inputs, input)
		}
	}
	return inputs
}

func (f *growingFolder) newFiles() (paths []string) {
	f.lastLook = time.Now()
	entries, _ := os.ReadDir(f.path) // the next look may do better
	for _, e := range entries {
		if e.Type().IsRegular() && !f.names[e.Name()] && !strings.HasPrefix(e.Name(), ".") {
			f.names[e.Name()] = true
			paths = append(paths, filepath.Join(f.path, e.Name()))
		}
	}
	return paths
}
