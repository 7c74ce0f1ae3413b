package ledger

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"fizz/server/results/output"
	"fizz/server/target/csource"
	"fizz/server/target/program"
)

const (
	maxSource  = 8 << 20
	maxSources = 32 << 20
)

var sourceName = regexp.MustCompile(`(?i)\.([ch](c|h|pp|xx|\+\+)?|ii?|inc|inl|ipp|tcc|def)$`)

// listSources names the files of a program.
func listSources(p *program.Program, course *program.Course) (sources []output.LedgerSource) {
	listed := map[string]bool{}
	add := func(path string, unit bool) {
		if !listed[path] {
			listed[path] = true
			sources = append(sources, output.LedgerSource{Path: path, Unit: unit})
		}
	}
	for _, path := range p.Sources {
		add(path, true)
	}
	for i := range p.Sites {
		add(pathOf(&p.Sites[i]), false)
	}
	for _, s := range course.Steps {
		if s.Path != "" {
			add(s.Path, false)
		}
	}
	return sources
}

// readSources reads the files of a program that was built at the given time. A #line directive can give
// a site any file's name, so the text of a file that one names is not kept.
func readSources(p *program.Program, course *program.Course, built time.Time) []output.LedgerSource {
	sources := listSources(p, course)
	room, named := int64(maxSources), map[string]bool{}
	for i := range sources {
		s := &sources[i]
		s.Text, s.Note = read(s, built, room)
		room -= int64(len(s.Text))
		for _, marker := range csource.Markers(s.Text) {
			name := filepath.Base(marker.File)
			if name != filepath.Base(s.Path) {
				named[name] = true
			}
		}
	}
	for i := range sources {
		s := &sources[i]
		if !s.Unit && named[filepath.Base(s.Path)] {
			s.Text, s.Note = nil, "Only a line marker names this file, so its text was not kept."
		}
	}
	return sources
}

func read(s *output.LedgerSource, built time.Time, room int64) (text []byte, note string) {
	const notSource = "This is not a C or C++ source, so its text was not kept."
	const unreadable = "This file could not be read when the campaign began."
	info, err := os.Stat(s.Path)
	switch {
	case err != nil:
		return nil, unreadable
	case !info.Mode().IsRegular() || !s.Unit && !sourceName.MatchString(s.Path):
		return nil, notSource
	case info.Size() > min(maxSource, room):
		return nil, "The text was not kept: the limit is 8 MiB a file and 32 MiB in all."
	}
	if text, err = os.ReadFile(s.Path); err != nil {
		return nil, unreadable
	}
	if slices.Contains(text, 0) {
		return nil, notSource
	}
	if info.ModTime().After(built) {
		note = "This file is newer than the target. If it was edited since the build, marks may be misplaced."
	}
	return text, note
}
