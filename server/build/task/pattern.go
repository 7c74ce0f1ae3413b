package task

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const wildcards = "*?["

// expand returns the sorted files that an entry of input_files names, as BenchExec does. The folder is
// empty or ends in a slash, and no character in it is a wildcard.
func expand(folder, pattern string) ([]string, error) {
	if _, err := os.Stat(folder + pattern); err == nil || !strings.ContainsAny(pattern, wildcards) {
		return []string{folder + pattern}, nil
	}
	paths := []string{folder}
	for step := range strings.SplitAfterSeq(pattern, "/") {
		var longer []string
		for _, path := range paths {
			longer = append(longer, expandStep(path, step)...)
		}
		paths = longer
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %q in input_files; correct it, or put the program beside the task", pattern)
	}
	return paths, nil
}

// expandStep returns what exists in the folder and fits one step of a pattern, with its slash if it has one.
func expandStep(folder, step string) (paths []string) {
	pattern := strings.TrimSuffix(step, "/")
	names := []string{pattern}
	if strings.ContainsAny(pattern, wildcards) {
		names = matchingNames(folder+".", pattern)
	}
	for _, name := range names {
		path := folder + name + step[len(pattern):]
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}

// goSyntax turns a pattern of Python's, in which a backslash is plain, into one of Go's.
var goSyntax = strings.NewReplacer("[!", "[^", `\`, `\\`)

// matchingNames leaves out hidden files, unless the pattern begins with a dot too.
func matchingNames(folder, pattern string) (names []string) {
	entries, _ := os.ReadDir(folder) // a folder that cannot be read has no match
	for _, e := range entries {
		matches, _ := filepath.Match(goSyntax.Replace(pattern), e.Name()) // nor has a bad pattern
		if matches && (e.Name()[0] != '.' || pattern[0] == '.') {
			names = append(names, e.Name())
		}
	}
	return names
}
