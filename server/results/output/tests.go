package output

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"fizz/server/results/suite"
)

const testName = "test-%08d.xml"

// testNumber is 0 for a file that is not named as a test.
func testNumber(name string) (number int) {
	if _, err := fmt.Sscanf(name, testName, &number); err != nil || name != fmt.Sprintf(testName, number) {
		return 0
	}
	return number
}

// SuitePlace is the folder that the output folder's suite is a link to, or empty.
func SuitePlace(folder string) string {
	place, _ := os.Readlink(filepath.Join(folder, SuiteFolder))
	return place
}

// LinkSuite is Begin for a suite that is to be in another folder, whose path is absolute. The tests
// that an earlier campaign wrote there count as the output folder's.
func (d *Dir) LinkSuite(place string) error {
	earlier := SuitePlace(d.path)
	d.linkedSuite = earlier == place
	if err := d.Begin(); err != nil {
		return err
	}
	err := os.MkdirAll(place, 0o777)
	if err == nil && earlier != "" {
		err = os.Remove(d.join(SuiteFolder))
	}
	if err == nil {
		err = os.Symlink(place, d.join(SuiteFolder))
	}
	if err != nil {
		return fmt.Errorf("cannot make %s the suite of %s: %w; choose another folder with -o, or run in another", place, d.path, err)
	}
	return nil
}

// StartSuite makes the Test-Comp suite, valid and empty, or describes the one that is there anew.
// It comes before any test.
func (d *Dir) StartSuite(m suite.Metadata) error {
	d.hasSuite = true
	if _, err := os.Stat(d.join(SuiteFolder)); err == nil {
		name := filepath.Join(SuiteFolder, MetadataFile)
		if err := d.setAside(name); err != nil {
			return err
		}
		return d.write(name, m.XML(time.Now()), 0o666)
	}
	return d.publish(SuiteFolder, func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(temp, MetadataFile), m.XML(time.Now()), 0o666)
	})
}

// setAside renames a file of the user's that has a name which fizz cannot do without.
func (d *Dir) setAside(name string) error {
	if !exists(d.join(name)) || d.journal.owns(name) {
		return nil
	}
	aside := d.join(name) + ".saved"
	for exists(aside) {
		aside += "~"
	}
	return os.Rename(d.join(name), aside)
}

// HasSuite reports whether StartSuite was called.
func (d *Dir) HasSuite() bool { return d.hasSuite }

// AddTest adds a test to the suite and returns its file name. Names sort in order of addition.
// An inherited test with the same content is claimed instead.
func (d *Dir) AddTest(xml []byte) (name string, err error) {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	hash := InputName(xml)
	twins := d.inherited[hash]
	if len(twins) > 0 {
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

// nextTestName skips the names of the user's files.
func (d *Dir) nextTestName() string {
	for {
		d.lastTest++
		name := fmt.Sprintf(testName, d.lastTest)
		if !exists(d.join(filepath.Join(SuiteFolder, name))) {
			return name
		}
	}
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
		if err := d.rename(filepath.Join(SuiteFolder, name), filepath.Join(SuiteFolder, renamed)); err != nil {
			return fmt.Errorf("cannot order the test suite: %w; it is whole, but not minimised", err)
		}
		d.tests, kept[name], best[i] = append(d.tests, renamed), true, renamed
	}
	for _, name := range old {
		path := filepath.Join(SuiteFolder, name)
		if kept[name] || !d.journal.owns(path) {
			continue
		}
		if err := os.Remove(d.join(path)); err != nil {
			return err
		}
	}
	return nil
}

// rename copies a file that is the user's, which must stay where it is.
func (d *Dir) rename(from, to string) error {
	if !d.journal.owns(from) {
		data, err := os.ReadFile(d.join(from))
		if err != nil {
			return err
		}
		return d.write(to, data, 0o666)
	}
	if err := d.journal.add(to, d.join(from)); err != nil {
		return err
	}
	return os.Rename(d.join(from), d.join(to))
}
