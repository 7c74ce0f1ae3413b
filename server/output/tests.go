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
	return d.publish(suiteFolder, func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(temp, "metadata.xml"), m.XML(time.Now()), 0o666)
	})
}

// AddTest adds a test to the suite and returns its file name. Names sort in order of addition.
func (d *Dir) AddTest(xml []byte) (name string, err error) {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	return d.addTest(xml)
}

func (d *Dir) addTest(xml []byte) (string, error) {
	d.lastTest++
	name := fmt.Sprintf("test-%08d.xml", d.lastTest)
	if err := d.write(filepath.Join(suiteFolder, name), xml, 0o666); err != nil {
		return "", err
	}
	d.tests = append(d.tests, name)
	d.found.Store(true)
	return name, nil
}

// ReplaceTests makes best the whole suite, in that order. The old tests go only when all new
// ones are there, so that the suite has all its coverage at every moment.
func (d *Dir) ReplaceTests(best [][]byte) error {
	d.suiteMu.Lock()
	defer d.suiteMu.Unlock()
	old := d.tests
	for _, xml := range best {
		if _, err := d.addTest(xml); err != nil {
			return err
		}
	}
	for _, name := range old {
		if err := d.remove(filepath.Join(suiteFolder, name)); err != nil {
			return err
		}
	}
	d.tests = d.tests[len(old):]
	return nil
}
