package output

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"fizz/server/suite"
)

// StartSuite makes the Test-Comp suite, valid and empty. It comes before any test.
func (d *Dir) StartSuite(m suite.Metadata) error {
	d.hasSuite = true
	return d.publish(suiteFolder, func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(temp, "metadata.xml"), m.XML(time.Now()), 0o666)
	})
}

// HasSuite reports whether StartSuite was called.
func (d *Dir) HasSuite() bool { return d.hasSuite }

// AddTest adds a test to the suite and returns its file name. Names sort in order of addition.
func (d *Dir) AddTest(xml []byte) (name string, err error) {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	name = d.nextTestName()
	if err := d.write(filepath.Join(suiteFolder, name), xml, 0o666); err != nil {
		return "", err
	}
	d.tests = append(d.tests, name)
	d.found.Store(true)
	return name, nil
}

func (d *Dir) nextTestName() string {
	d.lastTest++
	return fmt.Sprintf("test-%08d.xml", d.lastTest)
}

// KeepTests makes the named tests the whole suite, renaming them so that they sort in that order.
// It puts the new names in best. The suite has all their coverage at every moment.
func (d *Dir) KeepTests(best []string) error {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	old, kept := d.tests, map[string]bool{}
	d.tests = nil
	for i, name := range best {
		renamed := d.nextTestName()
		if err := os.Rename(d.join(filepath.Join(suiteFolder, name)), d.join(filepath.Join(suiteFolder, renamed))); err != nil {
			return fmt.Errorf("cannot order the test suite: %w; it is whole, but not minimised", err)
		}
		d.tests, kept[name], best[i] = append(d.tests, renamed), true, renamed
	}
	for _, name := range old {
		if kept[name] {
			continue
		}
		if err := d.remove(filepath.Join(suiteFolder, name)); err != nil {
			return err
		}
	}
	return nil
}
