package corpus

import (
	"crypto/sha1"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"fizz/server/target/trace"
)

// Sync is one instance in a folder that fuzzers share as AFL++ does: each adds its inputs to
// NAME/queue as id:000000, id:000001 and so on, and reads those of the others.
//
// Sync never writes the file is_main_node. AFL++'s secondary instances read only from the instance that
// has this file, and elect one of themselves if none has it. The main node reads every queue, and so
// passes fizz's inputs on to the others.
//
// It is for one goroutine.
type Sync struct {
	folder, name string
	lock         *os.File
	next         int
	// known has the inputs that were given or taken, so that none goes back and forth.
	known map[[sha1.Size]byte]bool
	taken map[string]version
}

// version changes when a file does. A file may have been read half written, or AFL++ may trim it later.
type version struct{ size, modified int64 }

// OpenSync joins the folder, and makes it if need be. owner is the campaign's output folder. The same
// owner gets the same instance name again, so a resumed campaign continues its queue.
func OpenSync(folder, owner string) (*Sync, error) {
	s := &Sync{folder: folder, known: map[[sha1.Size]byte]bool{}, taken: map[string]version{}}
	if err := s.claim(owner); err != nil {
		return nil, fmt.Errorf("cannot join the sync folder: %w; give --sync a folder that you can write to", err)
	}
	own, err := List(trace.File, s.queue())
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	for _, e := range own {
		var id int
		if _, err := fmt.Sscanf(filepath.Base(e.Name), "id:%d", &id); err == nil {
			s.next = max(s.next, id+1)
		}
		if input, err := readAll(e.Name, e.open, MaxInputSize); err == nil {
			s.isNew(input)
		}
	}
	return s, nil
}

func (s *Sync) claim(owner string) (err error) {
	host, err := os.Hostname()
	if err != nil {
		return err
	}
	// Containers may agree in both host and path; the lock tells them apart.
	for attempt := 0; ; attempt++ {
		s.name = fmt.Sprintf("fizz-%.6x", sha1.Sum(fmt.Appendf(nil, "%s %s %d", host, Resolve(owner), attempt)))
		if err := os.MkdirAll(s.queue(), 0o777); err != nil {
			return err
		}
		if s.lock, err = os.Open(s.Path()); err != nil {
			return err
		}
		if err = unix.Flock(int(s.lock.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
			return s.removeTemporaries()
		}
		s.lock.Close()
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
	}
}

// removeTemporaries removes what a kill in the middle of Give left.
func (s *Sync) removeTemporaries() error {
	names, err := s.lock.Readdirnames(0)
	for _, name := range names {
		if strings.HasPrefix(name, ".id:") {
			err = errors.Join(err, os.Remove(filepath.Join(s.Path(), name)))
		}
	}
	return err
}

// Path is this instance's folder.
func (s *Sync) Path() string { return filepath.Join(s.folder, s.name) }

func (s *Sync) queue() string { return filepath.Join(s.Path(), "queue") }

// Close leaves the folder. The queue stays for the others.
func (s *Sync) Close() error { return s.lock.Close() }

func (s *Sync) isNew(input []byte) bool {
	sum := sha1.Sum(input)
	known := s.known[sum]
	s.known[sum] = true
	return !known
}

// Give adds an input to the queue, unless the others have it.
func (s *Sync) Give(input []byte) error {
	if len(input) == 0 || !s.isNew(input) {
		return nil
	}
	// AFL++ counts the files in a queue, so the numbers have no gaps and temporaries lie outside it.
	if err := writeWhole(filepath.Join(s.queue(), fmt.Sprintf("id:%06d", s.next)), s.Path(), input); err != nil {
		delete(s.known, sha1.Sum(input))
		return err
	}
	s.next++
	return nil
}

// Take visits the new inputs in the others' queues and crashes, until visit returns false. The
// others come and go at will, so whatever cannot be read is left for the next time.
func (s *Sync) Take(visit func(input []byte) bool) {
	instances, _ := os.ReadDir(s.folder)
	for _, kind := range []string{"crashes", "queue"} {
		for _, instance := range instances {
			name := instance.Name()
			if name == s.name || name[0] == '.' {
				continue
			}
			if !s.takeFrom(filepath.Join(s.folder, name, kind), visit) {
				return
			}
		}
	}
}

func (s *Sync) takeFrom(folder string, visit func(input []byte) bool) (goOn bool) {
	files, _ := os.ReadDir(folder)
	for _, file := range files {
		// AFL++ names an input id:N, id_N or by its SHA-1, each with or without an extension.
		if strings.HasPrefix(file.Name(), ".") || file.Name() == aflReadme {
			continue
		}
		path := filepath.Join(folder, file.Name())
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > MaxInputSize {
			continue
		}
		now := version{info.Size(), info.ModTime().UnixNano()}
		if s.taken[path] == now {
			continue
		}
		input, err := readFile(path, MaxInputSize)
		if err != nil {
			continue
		}
		s.taken[path] = now
		if s.isNew(input) && !visit(input) {
			return false
		}
	}
	return true
}
