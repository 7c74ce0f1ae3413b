package output

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"fizz/server/suite"
)

const testName = "test-%08d.xml"

// StartSuite makes the Test-Comp suite, valid and empty, or describes the one that is there anew.
// It comes before any test.
func (d *Dir) StartSuite(m suite.Metadata) error {
	d.hasSuite = true
	if _, err := os.Stat(d.join(SuiteFolder)); err == nil {
		return d.write(filepath.Join(SuiteFolder, MetadataFile), m.XML(time.Now()), 0o666)
	}
	return d.publish(SuiteFolder, func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(temp, MetadataFile), m.XML(time.Now()), 0o666)
	})
}

// HasSuite reports whether StartSuite was called.
func (d *Dir) HasSuite() bool { return d.hasSuite }

// AddTest adds a test to the suite and returns its file name. Names sort in order of addition.
// An inherited test with the same content is claimed instead.
func (d *Dir) AddTest(xml []byte) (name string, err error) {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	hash := InputName(xml)
	if twins := d.inherited[hash]; len(twins) > 0 {
		d.inherited[hash], d.tests = twins[1:], append(d.tests, twins[0])
		return twins[0], nil
	}
	name = d.nextTestName()
	if err := d.write(filepath.Join(SuiteFolder, name), xml, 0o666); err != nil {
		return "", err
	}
	d.tests = append(d.tests, name)
	d.found.Store(true)
	return name, nil
}

// SuiteSize counts the tests in the suite.
func (d *Dir) SuiteSize() int {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	size := len(d.tests)
	for _, names := range d.inherited {
		size += len(names)
	}
	return size
}

// ReleaseTests lets KeepTests drop the inherited tests, once new ones have all their coverage.
func (d *Dir) ReleaseTests() {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	for _, names := range d.inherited {
		d.tests = append(d.tests, names...)
	}
	d.inherited = nil
}

func (d *Dir) nextTestName() string {
	d.lastTest++
	return fmt.Sprintf(testName, d.lastTest)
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
		if err := os.Rename(d.join(filepath.Join(SuiteFolder, name)), d.join(filepath.Join(SuiteFolder, renamed))); err != nil {
			return fmt.Errorf("cannot order the test suite: %w; it is whole, but not minimised", err)
		}
		d.tests, kept[name], best[i] = append(d.tests, renamed), true, renamed
	}
	for _, name := range old {
		if kept[name] {
			continue
		}
		if err := d.remove(filepath.Join(SuiteFolder, name)); err != nil {
			return err
		}
	}
	return nil
}
