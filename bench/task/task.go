// Package task finds the programs to measure, and reads their Test-Comp definitions.
package task

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Task is one program.
type Task struct {
	// Name is the program's path below the folder of tasks.
	Name string `json:"name"`
	// Family is the first folder in Name, or the program's own name if there is none.
	Family string `json:"family"`
	// Path is absolute.
	Path string `json:"path"`
	M32  bool   `json:"m32"`
	// Reachable says that the definition declares reach_error reachable.
	Reachable bool `json:"reachable"`
	// Library says that the program takes bytes. If it has a Path, that is a libFuzzer harness for
	// the header Name.h.
	Library bool `json:"library,omitempty"`
}

// Width returns the compiler flag for the task's data model.
func (t Task) Width() string {
	if t.M32 {
		return "-m32"
	}
	return "-m64"
}

// Source returns the compiler arguments that read the task, unoptimised and leniently.
func (t Task) Source() []string {
	return []string{
		"-O0", "-w", "-fbracket-depth=1024", "-Wno-implicit-function-declaration", "-Wno-implicit-int",
		"-Wno-int-conversion", "-Wno-incompatible-function-pointer-types", t.Path,
	}
}

// Find returns the tasks below root, which may also be a single program, whose names match the
// regular expression filter. A program without a definition counts as a 64-bit task.
func Find(root, filter string) ([]Task, error) {
	wanted, err := regexp.Compile(filter)
	if err != nil {
		return nil, fmt.Errorf("the task filter: %w", err)
	}
	root, err = filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, err
	}
	var tasks []Task
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".c", ".i"}, filepath.Ext(path)) {
			return err
		}
		name := filepath.Base(path)
		if path != root {
			name = strings.TrimPrefix(path, root+"/")
		}
		if !wanted.MatchString(name) {
			return nil
		}
		family, _, _ := strings.Cut(name, "/")
		t := Task{Name: name, Family: family, Path: path}
		isTask, err := t.readDefinition()
		if isTask {
			tasks = append(tasks, t)
		}
		return err
	})
	if err == nil && len(tasks) == 0 {
		err = fmt.Errorf("no .c or .i task in %s matches %q", root, filter)
	}
	return tasks, err
}

// One returns the task of a single program.
func One(path string) (Task, error) {
	tasks, err := Find(path, "")
	if err != nil {
		return Task{}, err
	}
	if len(tasks) > 1 {
		return Task{}, fmt.Errorf("%s has %d programs: name one of them", path, len(tasks))
	}
	return tasks[0], nil
}

type definition struct {
	// InputFiles is a string or a list of them.
	InputFiles any `yaml:"input_files"`
	Properties []struct {
		File    string `yaml:"property_file"`
		Verdict *bool  `yaml:"expected_verdict"`
	} `yaml:"properties"`
	Options struct {
		DataModel string `yaml:"data_model"`
	} `yaml:"options"`
}

// readDefinition fills t from the .yml beside it. It returns false if that is about other files,
// as it is for the .c from which a task's .i was made.
func (t *Task) readDefinition() (bool, error) {
	path := strings.TrimSuffix(t.Path, filepath.Ext(t.Path)) + ".yml"
	text, err := os.ReadFile(path)
	if os.IsNotExist(err) {
		return true, nil
	} else if err != nil {
		return false, err
	}
	var d definition
	if err := yaml.Unmarshal(text, &d); err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	list, ok := d.InputFiles.([]any)
	if ok && len(list) == 1 {
		d.InputFiles = list[0]
	}
	input, _ := d.InputFiles.(string)
	t.M32, t.Reachable = d.Options.DataModel == "ILP32", d.reachable()
	return filepath.Base(input) == filepath.Base(t.Path), nil
}

func (d definition) reachable() bool {
	reachable := false
	for _, p := range d.Properties {
		name := filepath.Base(p.File)
		switch {
		case name == "unreach-call.prp" && p.Verdict != nil:
			return !*p.Verdict
		case name == "coverage-error-call.prp":
			reachable = p.Verdict == nil || *p.Verdict
		}
	}
	return reachable
}
