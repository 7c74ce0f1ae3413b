// Package library compares fuzzers on real libraries and programs, which it builds from Debian's
// source packages.
package library

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	//go:embed catalog.yml
	catalog []byte
	//go:embed c
	ownFiles embed.FS
)

// Subject is a library with its harness, or a program. Lists are separated by spaces.
type Subject struct {
	Name string
	// Optional subjects run only if a filter selects them.
	Optional bool
	// Program says that Entry has a main function, which takes the name of a file.
	Program bool

	// Package is the Debian source package, if there is one.
	Package string
	// Own lists the files of the folder c that are added to the package's.
	Own string
	// Configure is a shell script that makes the source ready to compile.
	Configure string
	// Inputs is a shell script that fills the folder seeds and writes the file dictionary, from the
	// files in the folder $source.
	Inputs string

	Flags   string
	Sources string
	// Entry lists the files of the harness, which do not count for coverage, or those of the program.
	Entry     string
	Libraries string

	// Bugs are planted in every build.
	Bugs []Bug `yaml:"-"`
}

// Find returns the subjects whose names match the regular expression filter. Without a filter, it
// returns all that are not optional.
func Find(filter string) ([]Subject, error) {
	wanted, err := regexp.Compile(filter)
	if err != nil {
		return nil, fmt.Errorf("the library filter: %w", err)
	}
	var all, subjects []Subject
	if err := yaml.Unmarshal(catalog, &all); err != nil {
		return nil, err
	}
	var names []string
	for _, s := range all {
		names = append(names, s.Name)
		if wanted.MatchString(s.Name) && (filter != "" || !s.Optional) {
			subjects = append(subjects, s)
		}
	}
	if len(subjects) == 0 {
		return nil, fmt.Errorf("%q matches none of %s", filter, strings.Join(names, ", "))
	}
	return subjects, nil
}

func (s Subject) usesCxx() bool {
	return slices.ContainsFunc(strings.Fields(s.Sources+" "+s.Entry), isCxx)
}

func isCxx(file string) bool { return !strings.HasSuffix(file, ".c") }
