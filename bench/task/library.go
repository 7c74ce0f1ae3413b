package task

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Libraries returns the libFuzzer harnesses in dir whose names match the regular expression
// filter. Each is named after the header library that it tests.
func Libraries(dir, filter string) ([]Task, error) {
	wanted, err := regexp.Compile(filter)
	if err != nil {
		return nil, fmt.Errorf("the library filter: %w", err)
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var tasks []Task
	for _, entry := range entries {
		name, extension, _ := strings.Cut(entry.Name(), ".")
		if (extension == "c" || extension == "cpp") && wanted.MatchString(name) {
			tasks = append(tasks, Task{Name: name, Family: name, Path: filepath.Join(dir, entry.Name()), Library: true})
		}
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("no harness in %s matches %q", dir, filter)
	}
	return tasks, nil
}

// Compiler returns c or cxx, whichever suits the task's language.
func (t Task) Compiler(c, cxx string) string {
	if filepath.Ext(t.Path) == ".cpp" {
		return cxx
	}
	return c
}
