package output

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"

	"fizz/server/target/abi"
)

// Dir is an output folder, locked until Close. Its methods may be called concurrently.
type Dir struct {
	// OnInput, unless nil, gets each new input of the corpus, one at a time. Set it before the first.
	OnInput func(input []byte) error

	path, absolute string
	mode           Mode
	isNew          bool // Open made it
	lock           *os.File
	journal        *journal

	temporaries atomic.Uint64
	found       atomic.Bool // it holds results, of this campaign or an earlier one
	keptTarget  bool
	hasSuite    bool
	linkedSuite bool // LinkSuite made SuiteFolder a link

	corpusMu sync.Mutex
	corpus   map[string]bool // the names in corpus/

	suiteMu sync.Mutex
	tests   []string
	// inherited are the tests of earlier campaigns, by the hash of their content.
	inherited map[string][]string
	lastTest  int
}

// Mode says what becomes of a folder's earlier results.
type Mode int

// Under Refuse the folder must have none.
const (
	Refuse Mode = iota
	Overwrite
	Resume
)

// Create is Open and Begin, for a new campaign.
func Create(path string, overwrite bool) (*Dir, error) {
	mode := Refuse
	if overwrite {
		mode = Overwrite
	}
	d, err := Open(path, mode)
	if err != nil {
		return nil, err
	}
	if err := d.Begin(); err != nil {
		return nil, errors.Join(err, d.Abandon())
	}
	return d, nil
}

// Open locks the folder, making it if need be. It must be empty or come from an earlier
// campaign, whose results stay as they are until Begin.
func Open(path string, mode Mode) (*Dir, error) {
	_, err := os.Stat(path)
	isNew := err != nil
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the output folder: %w; choose another with -o", err)
	}
	absolute, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	lock, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot open the output folder: %w; choose another with -o", err)
	}
	d := &Dir{path: path, absolute: absolute, mode: mode, isNew: isNew, lock: lock, corpus: map[string]bool{}}
	if err := d.claim(); err != nil {
		lock.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) claim() error {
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
	summary, summaryErr := ReadSummary(d.path)
	// An archive of a CI job may leave out hidden files, and to resume deletes nothing.
	ours := slices.Contains(names, MarkerFile) || d.mode == Resume && summaryErr == nil && summary.Executor != ""
	if !ours && len(names) > 0 {
		return fmt.Errorf("the output folder %s holds files that fizz did not write, such as %s; "+
			"choose a new or empty folder with -o", d.path, slices.Min(names))
	}
	d.found.Store(slices.ContainsFunc(names, func(name string) bool { return name != MarkerFile && name != tempFolder }))
	if d.found.Load() && d.mode == Refuse {
		return fmt.Errorf("the output folder %s holds earlier results; "+
			"add --resume to go on from them or --overwrite to replace them, or choose another folder with -o", d.path)
	}
	if errors.Is(summaryErr, errNewer) && d.mode == Resume {
		return summaryErr
	}
	if d.journal, err = readJournal(d.path); err != nil {
		return fmt.Errorf("cannot read the output folder: %w; choose another with -o", err)
	}
	// A killed fizz leaves its unfinished files behind.
	if err := cmp.Or(d.journal.save(), os.RemoveAll(d.Temp()), os.Mkdir(d.Temp(), 0o777)); err != nil {
		return fmt.Errorf("cannot write to the output folder: %w; choose another with -o", err)
	}
	return nil
}

// Begin deletes what fizz wrote earlier under Overwrite, and readies the folder for new ones.
func (d *Dir) Begin() (err error) {
	if d.mode == Overwrite {
		err = d.deleteResults()
		d.found.Store(err != nil)
	}
	if err = cmp.Or(err, os.MkdirAll(d.join(CorpusFolder), 0o777), os.MkdirAll(d.join(BugsFolder), 0o777)); err != nil {
		return fmt.Errorf("cannot write to the output folder: %w; choose another with -o", err)
	}
	return nil
}

// Temp is a folder for unfinished files. Close removes it, or after a kill the next Open does.
func (d *Dir) Temp() string { return filepath.Join(d.absolute, tempFolder) }

// Path is the folder's path as the user gave it.
func (d *Dir) Path() string { return d.path }

// KeepTarget copies a target into the folder and returns the copy's path.
func (d *Dir) KeepTarget(target string) (string, error) {
	if exists(d.join(TargetFile)) && !isTarget(d.join(TargetFile)) {
		return "", fmt.Errorf("%s was not built by fizz, and fizz run would replace it; "+
			"move it away, or choose another folder with -o", d.join(TargetFile))
	}
	data, err := os.ReadFile(target)
	if err != nil {
		return "", err
	}
	d.keptTarget = true
	return d.join(TargetFile), d.write(TargetFile, data, 0o777)
}

func isTarget(path string) bool {
	file, err := elf.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return file.Section(abi.VersionSection) != nil
}

// Close releases the folder.
func (d *Dir) Close() error {
	return errors.Join(os.RemoveAll(d.Temp()), d.lock.Close())
}

// Abandon is Close for a campaign that failed. Unless it found something, what it wrote is
// deleted, so that it does not block the next try.
func (d *Dir) Abandon() error {
	if d.found.Load() {
		return d.Close()
	}
	err := errors.Join(d.deleteResults(), os.RemoveAll(d.Temp()))
	if d.keptTarget {
		err = errors.Join(err, os.RemoveAll(d.join(TargetFile)))
	}
	// Without the marker, whatever remains would make the folder someone else's.
	left, _ := os.ReadDir(d.path)
	if len(left) == 1 {
		err = errors.Join(err, os.Remove(d.join(MarkerFile)))
		if d.isNew {
			err = errors.Join(err, os.Remove(d.path))
		}
	}
	return errors.Join(err, d.Close())
}

func (d *Dir) join(name string) string { return filepath.Join(d.path, name) }
