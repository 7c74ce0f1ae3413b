package output

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// The entries of an output folder.
const (
	markerFile   = ".fizz" // tells our folder from one whose entries only have the same names
	tempFolder   = ".fizz-tmp"
	targetFile   = "target"
	summaryFile  = "summary.json"
	corpusFolder = "corpus"
	suiteFolder  = "test-suite"
	bugsFolder   = "findings"
	hangsFolder  = "hangs"
	memoryFolder = "memory"
)

// results are the entries that a new campaign replaces. The target is not among them,
// because it may be the program that the new campaign runs.
var results = []string{
	summaryFile, corpusFolder, suiteFolder, bugsFolder, hangsFolder, memoryFolder, tempFolder,
	"ledger.json", "report.html", "coverage.info", "export",
}

// Dir is an output folder, locked until Close. Its methods may be called concurrently.
type Dir struct {
	path string
	lock *os.File

	temporaries atomic.Uint64
	found       atomic.Bool // an input, test or finding was added
	keptTarget  bool
	hasSuite    bool

	corpusMu sync.Mutex
	corpus   map[string]bool // the names in corpus/

	suiteMu  sync.Mutex
	tests    []string
	lastTest int
}

// Create opens the folder for a new campaign, making it if need be. It must be empty or,
// with overwrite, come from an earlier campaign, whose results are then deleted.
func Create(path string, overwrite bool) (*Dir, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the output folder: %w; choose another with -o", err)
	}
	lock, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the output folder: %w; choose another with -o", err)
	}
	d := &Dir{path: path, lock: lock, corpus: map[string]bool{}}
	if err := d.claim(overwrite); err != nil {
		lock.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) claim(overwrite bool) error {
	err := unix.Flock(int(d.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if errors.Is(err, unix.EWOULDBLOCK) {
		return fmt.Errorf("the output folder %s is in use by another fizz; "+
			"wait for it, or choose another folder with -o", d.path)
	}
	if err != nil {
		return fmt.Errorf("cannot lock the output folder %s: %w; choose another with -o", d.path, err)
	}
	names, err := d.lock.Readdirnames(0)
	if err != nil {
		return fmt.Errorf("cannot list the output folder: %w; choose another with -o", err)
	}
	ours := slices.Contains(names, markerFile)
	if ours && !overwrite {
		return fmt.Errorf("the output folder %s holds earlier results; "+
			"add --overwrite to replace them, or choose another folder with -o", d.path)
	}
	if !ours && len(names) > 0 {
		return fmt.Errorf("the output folder %s holds files that fizz did not write, such as %s; "+
			"choose a new or empty folder with -o", d.path, slices.Min(names))
	}
	if err := d.prepare(); err != nil {
		return fmt.Errorf("cannot write to the output folder: %w; choose another with -o", err)
	}
	return nil
}

func (d *Dir) prepare() error {
	if err := os.WriteFile(d.join(markerFile), nil, 0o666); err != nil {
		return err
	}
	if err := d.remove(results...); err != nil {
		return err
	}
	for _, name := range []string{tempFolder, corpusFolder, bugsFolder} {
		if err := os.Mkdir(d.join(name), 0o777); err != nil {
			return err
		}
	}
	return nil
}

// Path is the folder's path as given to Create.
func (d *Dir) Path() string { return d.path }

// KeepTarget copies a target into the folder and returns the copy's path.
func (d *Dir) KeepTarget(target string) (string, error) {
	data, err := os.ReadFile(target)
	if err != nil {
		return "", err
	}
	d.keptTarget = true
	return d.join(targetFile), d.write(targetFile, data, 0o777)
}

// Close releases the folder.
func (d *Dir) Close() error {
	return errors.Join(d.remove(tempFolder), d.lock.Close())
}

// Abandon is Close for a campaign that failed. Unless it found something, the folder is
// emptied, so that it does not block the next try.
func (d *Dir) Abandon() error {
	if d.found.Load() {
		return d.Close()
	}
	err := d.remove(results...)
	if d.keptTarget {
		err = errors.Join(err, d.remove(targetFile))
	}
	// Without the marker, whatever remains would make the folder someone else's.
	if left, _ := os.ReadDir(d.path); len(left) == 1 {
		err = errors.Join(err, d.remove(markerFile))
	}
	return errors.Join(err, d.Close())
}

func (d *Dir) join(name string) string { return filepath.Join(d.path, name) }

func (d *Dir) remove(names ...string) error {
	for _, name := range names {
		if err := os.RemoveAll(d.join(name)); err != nil {
			return err
		}
	}
	return nil
}
