package ledger

import (
	"os"
	"time"

	"fizz/server/build/files"
	"fizz/server/results/output"
	"fizz/server/target/program"
)

// restFactor is how much longer the ledger rests than its writing took, so that it costs 1% at most.
const restFactor = 100

// saved is the ledger's file, and when it was written.
type saved struct {
	file    *output.Ledger
	earlier map[int]earlier // by outcome
	// offset is the campaign's time when the ledger began.
	offset float64

	changes uint64
	tests   int
	next    time.Time
}

// Campaign is what Save needs to know besides the runs.
type Campaign struct {
	// File has the facts of the target, from Target to Input.
	File    func() *output.Ledger
	Seconds float64
	// Tests come best first, and Covered has the outcomes that a fresh process confirmed.
	Tests   []Test
	Covered []bool
}

// Cost is about how long a write takes. One of 17,000 sites was measured at 80 ms.
func Cost(p *program.Program) time.Duration {
	return time.Duration(len(p.Sites)) * 5 * time.Microsecond
}

// Due reports whether Save has rested enough.
func (l *Ledger) Due() bool { return !time.Now().Before(l.saved.next) }

// Save writes the ledger if it has changed, or is final. The first call reads the sources, and takes
// over what still fits of a ledger that the folder has. It is for one goroutine.
func (l *Ledger) Save(dir *output.Dir, c *Campaign, final bool) error {
	s, began := &l.saved, time.Now()
	l.mu.Lock()
	changes := l.changes
	l.mu.Unlock()
	for _, covered := range c.Covered { // a confirmation comes after the run that it confirms
		if covered {
			changes++
		}
	}
	if s.file == nil {
		s.file, s.offset = c.File(), c.Seconds-began.Sub(l.start).Seconds()
		var built time.Time
		s.file.Build, built = identify(s.file.Target)
		course := l.program.Course()
		s.file.Sources = readSources(l.program, course, built)
		addCourse(s.file, course)
		// A ledger that cannot be read only costs its history.
		old, _ := output.ReadLedger(dir.Path())
		if old != nil {
			s.earlier = l.resume(s.file, old)
		}
		began = time.Now()
	} else if !final && changes == s.changes && len(c.Tests) == s.tests {
		return nil
	}
	file := *s.file
	l.describe(&file, c.Covered, c.Tests)
	err := dir.WriteLedger(&file)
	s.changes, s.tests, s.next = changes, len(c.Tests), time.Now().Add(restFactor*time.Since(began))
	return err
}

// identify returns the hash of a target and when it was built. One that is gone was built before now.
func identify(target string) (hash string, built time.Time) {
	info, err := os.Stat(target)
	if err != nil {
		return "", time.Now()
	}
	hash, _ = files.Hash(target) // it only matters to a later resume
	return hash, info.ModTime()
}
