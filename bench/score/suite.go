package score

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Test is one input to replay.
type Test struct {
	// Data is raw bytes or, if Text, values with a NUL after each.
	Data []byte
	Text bool
	// Seconds is when the test was found.
	Seconds float64
}

// Test-Comp's validator silently skips a file that starts otherwise.
var testcaseHead = regexp.MustCompile(`^<\?xml .*\n<!DOCTYPE testcase `)

// ReadXML reads a Test-Comp suite. A missing folder is an empty suite.
func ReadXML(dir string) ([]Test, error) {
	var tests []Test
	err := eachFile(dir, func(info os.FileInfo, content []byte) error {
		if filepath.Ext(info.Name()) != ".xml" || !testcaseHead.Match(content) {
			return nil
		}
		var testcase struct {
			Inputs []string `xml:"input"`
		}
		if err := xml.Unmarshal(content, &testcase); err != nil {
			return fmt.Errorf("%s: %w", filepath.Join(dir, info.Name()), err)
		}
		test := Test{Text: true}
		for _, value := range testcase.Inputs {
			test.Data = append(append(test.Data, strings.TrimSpace(value)...), 0)
		}
		tests = append(tests, test)
		return nil
	})
	return tests, err
}

// ReadRaw reads folders of byte files, oldest first, and dates each from start.
func ReadRaw(start time.Time, dirs ...string) ([]Test, error) {
	var tests []Test
	for _, dir := range dirs {
		err := eachFile(dir, func(info os.FileInfo, content []byte) error {
			if info.Name() != "README.txt" { // AFL++ leaves one among its crashes
				tests = append(tests, Test{Data: content, Seconds: max(0, info.ModTime().Sub(start).Seconds())})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	slices.SortStableFunc(tests, func(a, b Test) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return tests, nil
}

func eachFile(dir string, visit func(os.FileInfo, []byte) error) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	for _, entry := range entries {
		if entry.IsDir() {
			continue
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		if err := visit(info, content); err != nil {
			return err
		}
	}
	return nil
}
