package output

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"fizz/server/build/files"
)

const (
	journalHeader = "# The files that fizz wrote here. --overwrite deletes no others.\n"
	// journalLine has a file's SHA-256, or a mark, and the file's name in the output folder.
	journalLine = "%s %q\n"
	// leftMark is for an entry that --overwrite left, which is no result of the campaigns since.
	leftMark = "left"
)

// journal is the content of MarkerFile. It tells fizz's files from the user's, whatever their
// names. A file is listed before it appears, so a kill loses none. A file that the journal lacks,
// or whose content has changed, is the user's.
type journal struct {
	folder string

	mu      sync.Mutex
	written map[version]bool
	left    map[string]bool
	// unsaved has the lines that the file lacks.
	unsaved bytes.Buffer
}

// version is one content that fizz gave a file.
type version struct{ name, hash string }

func newJournal(folder string) *journal {
	j := &journal{folder: folder, written: map[version]bool{}, left: map[string]bool{}}
	j.unsaved.WriteString(journalHeader)
	return j
}

// readJournal changes no file. For a folder that has no journal, it infers one.
func readJournal(folder string) (*journal, error) {
	j := newJournal(folder)
	text, err := os.ReadFile(filepath.Join(folder, MarkerFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(text) == 0 {
		for _, name := range inferWritten(folder) {
			_ = j.noteFile(name, filepath.Join(folder, name)) // a file that cannot be read is the user's
		}
		return j, nil
	}
	for line := range strings.Lines(string(text)) {
		var v version
		if _, err := fmt.Sscanf(line, journalLine, &v.hash, &v.name); err == nil && filepath.IsLocal(v.name) {
			j.note(v)
		}
	}
	j.unsaved.Reset()
	if !bytes.HasSuffix(text, []byte("\n")) {
		j.unsaved.WriteString("\n") // a full disk cut the last line short
	}
	return j, nil
}

func (j *journal) note(v version) {
	j.mu.Lock()
	defer j.mu.Unlock()
	fmt.Fprintf(&j.unsaved, journalLine, v.hash, v.name)
	if v.hash == leftMark {
		j.left[v.name] = true
		return
	}
	j.written[v] = true
	delete(j.left, v.name)
	delete(j.left, filepath.Dir(v.name))
}

// noteFile lists under name what the file at path holds.
func (j *journal) noteFile(name, path string) error {
	hash, err := hashOfPlainFile(path)
	if err == nil {
		j.note(version{name, hash})
	}
	return err
}

// add lists the file or folder at path, which is about to be renamed to name.
func (j *journal) add(name, path string) error {
	err := filepath.WalkDir(path, func(file string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() {
			return err
		}
		return j.noteFile(filepath.Join(name, strings.TrimPrefix(file, path)), file)
	})
	if err != nil {
		return err
	}
	return j.save()
}

// save appends, so that fizz report may add to the journal of a running campaign.
func (j *journal) save() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	file, err := os.OpenFile(filepath.Join(j.folder, MarkerFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = j.unsaved.WriteTo(file)
	return errors.Join(err, file.Close())
}

// owns reports whether a file is there as fizz wrote it.
func (j *journal) owns(name string) bool {
	hash, err := hashOfPlainFile(filepath.Join(j.folder, name))
	j.mu.Lock()
	defer j.mu.Unlock()
	return err == nil && j.written[version{name, hash}]
}

func (j *journal) wasLeft(name string) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.left[name]
}

func hashOfPlainFile(path string) (string, error) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a plain file", path)
	}
	return files.Hash(path)
}

// Record makes a file that fizz report or fizz export wrote one of the folder's results, which
// --overwrite deletes. A file under another name than the usual ones stays the user's.
func Record(folder, path string) error {
	name, err := filepath.Rel(folder, path)
	usual := err == nil && (name == ReportFile || name == LcovFile || filepath.Dir(name) == ExportFolder)
	if !usual || !exists(filepath.Join(folder, MarkerFile)) {
		return nil
	}
	j, err := readJournal(folder)
	if err != nil {
		return err
	}
	return j.add(name, filepath.Clean(path))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
