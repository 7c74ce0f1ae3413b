package change

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/server/target/csource"
	"fizz/server/target/program"
)

// gitPrefix is what Git puts before a new name, also with diff.mnemonicPrefix.
var gitPrefix = regexp.MustCompile(`^[bciow2]/`)

// place is a line of a step, by its index in the step's lines.
type place struct{ step, index int }

// source is a file that has code in the program.
type source struct {
	// paths are the ways in which the program spells it.
	paths []string
	// code has the places of each line that has any.
	code map[int][]place
}

// sourcesOf lists the sources that have one of these base names, by that name.
func sourcesOf(p *program.Program, course *program.Course, wanted map[string]bool) map[string][]*source {
	byName, byPath, byRealPath := map[string][]*source{}, map[string]*source{}, map[string]*source{}
	sourceAt := func(path string) *source {
		s, known := byPath[path]
		name := filepath.Base(path)
		if known || !wanted[name] {
			return s
		}
		realPath, _ := filepath.EvalSymlinks(path)
		realPath = cmp.Or(realPath, filepath.Clean(path))
		s = byRealPath[realPath]
		if s == nil {
			s = &source{code: map[int][]place{}}
			byRealPath[realPath], byName[name] = s, append(byName[name], s)
		}
		byPath[path], s.paths = s, append(s.paths, path)
		return s
	}
	for _, path := range p.Sources {
		sourceAt(path)
	}
	for number, step := range course.Steps {
		s := sourceAt(step.Path)
		if s == nil {
			continue
		}
		for index, line := range step.Lines {
			s.code[line] = append(s.code[line], place{number, index})
		}
	}
	return byName
}

// match is a source that may be the file which a diff names.
type match struct {
	*source
	located
	// text is nil if the file has changed since the build.
	text *csource.File
	// outline is nil unless text is the whole file.
	outline *csource.Outline
	// name is the diff's name for it without a prefix. shared counts the parts in which the names end alike.
	name   string
	shared int
	// named says that the names agree so far that the text need not.
	named bool
}

// bestMatch returns the source that a file of the diff is, or nil. A diff's names are relative to a
// folder that it does not give, and a build may use a copy, so both the name and the text count.
func bestMatch(p *program.Program, f *file, namesakes []*source) *match {
	var matches []*match
	for _, s := range namesakes {
		m := &match{source: s}
		m.compareNames(f.name)
		path := s.paths[0]
		_, statErr := os.Stat(path)
		switch text := p.Text(path); {
		case text != nil:
			m.text, m.outline = text.File, text
		case statErr != nil:
			m.text = sketch(f)
		}
		if m.text != nil {
			m.located = locate(f, m.text)
		}
		isCopy := statErr == nil && m.fits == len(f.hunks) && len(m.added)+len(m.gaps) > 0
		if m.named || isCopy {
			matches = append(matches, m)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	return slices.MaxFunc(matches, func(a, b *match) int {
		return cmp.Or(a.shared-b.shared, a.fits-b.fits, len(b.paths[0])-len(a.paths[0]))
	})
}

func (m *match) compareNames(name string) {
	parts := func(path string) []string {
		return strings.Split(strings.TrimLeft(filepath.ToSlash(filepath.Clean("/"+path)), "/"), "/")
	}
	own := parts(name)
	for _, path := range m.paths {
		other, shared := parts(path), 0
		for shared < min(len(own), len(other)) && own[len(own)-1-shared] == other[len(other)-1-shared] {
			shared++
		}
		m.shared = max(m.shared, shared)
	}
	m.name = strings.TrimPrefix(name, "./")
	if m.shared < len(own) {
		m.name = gitPrefix.ReplaceAllString(m.name, "")
	}
	// The first folder of a name may also be one of two trees that were compared.
	m.named = m.shared == len(parts(m.name)) || m.shared > 1 && (m.shared == len(own)-1 || filepath.IsAbs(name))
	here, hereErr := os.Stat(m.name)
	built, builtErr := os.Stat(m.paths[0])
	if hereErr == nil && builtErr == nil {
		m.named = os.SameFile(here, built) || m.named && m.shared > 1
	}
}
