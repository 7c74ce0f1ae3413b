// Package task reads Test-Comp's task definitions (.yml, format 2.0) and properties (.prp).
package task

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"fizz/server/build/files"
)

// maxFileSize bounds task and property files. Real ones have a few hundred bytes.
const maxFileSize = 1 << 20

// Task is a program to test.
type Task struct {
	Files []string // usable from the working folder
	M32   bool
}

// IsDefinition reports whether a file's name is that of a task definition, in any letter case.
func IsDefinition(path string) bool {
	suffix := strings.ToLower(filepath.Ext(path))
	return suffix == ".yml" || suffix == ".yaml"
}

// Load reads a task definition.
func Load(path string) (*Task, error) {
	data, err := files.ReadText(path, maxFileSize)
	if err != nil {
		return nil, fmt.Errorf("cannot read the task: %w; check the path", err)
	}
	t, err := parse(data)
	if err != nil {
		return nil, fmt.Errorf("cannot use the task %s: %w", path, err)
	}
	var names []string
	for _, pattern := range t.Files {
		// Not Dir and Join, which would resolve a ".." wrongly after a symbolic link.
		folder, _ := filepath.Split(path)
		if filepath.IsAbs(pattern) {
			folder = ""
		}
		matches, err := expand(folder, pattern)
		if err != nil {
			return nil, fmt.Errorf("cannot use the task %s: %w", path, err)
		}
		names = append(names, slices.DeleteFunc(matches, func(name string) bool { return slices.Contains(names, name) })...)
	}
	t.Files = names
	return t, nil
}

type definition struct {
	FormatVersion string   `yaml:"format_version"`
	InputFiles    fileList `yaml:"input_files"`
	Options       struct {
		Language  string `yaml:"language"`
		DataModel string `yaml:"data_model"`
	} `yaml:"options"`
}

// fileList is one name or a list of names.
type fileList []string

func (l *fileList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*l = fileList{node.Value}
		return nil
	}
	return node.Decode((*[]string)(l))
}

func parse(data []byte) (*Task, error) {
	var d definition
	if err := yaml.Unmarshal(data, &d); err != nil {
		return nil, fmt.Errorf("%w; write it as a task definition of format 2.0", err)
	}
	model := d.Options.DataModel
	switch {
	case !strings.HasPrefix(d.FormatVersion, "2."):
		return nil, fmt.Errorf("its format_version is %q, but fizz reads format 2.0; "+
			"give the C file instead, with --m32 if it is for 32 bits", d.FormatVersion)
	case len(d.InputFiles) == 0 || slices.Contains(d.InputFiles, ""):
		return nil, errors.New("it names no program; set input_files")
	case d.Options.Language != "C":
		return nil, fmt.Errorf("its options.language is %q, but fizz tests only C; set it to C if the program is", d.Options.Language)
	case model != "ILP32" && model != "LP64":
		return nil, fmt.Errorf("its options.data_model is %q; set it to ILP32 or LP64", model)
	default:
		return &Task{Files: d.InputFiles, M32: model == "ILP32"}, nil
	}
}
