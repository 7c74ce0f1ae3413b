package report

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// part is the kind of code that a file has. The page's script has the same numbers.
type part int

const (
	library part = iota
	harness
	system
	parts
)

var (
	partNames = [parts]string{"Library", "Harness", "System headers"}

	toolchainHeader = regexp.MustCompile(`/include/c\+\+/|/include/([\w-]+/)?(bits|sys)/|/lib/(clang|gcc)/|^/usr/include/[^/]*$`)
	installedHeader = regexp.MustCompile(`^/usr/(local/)?include/`)
	harnessFolder   = regexp.MustCompile(`(?i)fuzz|harness|^tests?$`)
)

// divideSources sets the harness and the system's headers apart from the code under test.
func (r *Report) divideSources() {
	for _, s := range r.sources {
		switch {
		case toolchainHeader.MatchString(s.Path) || installedHeader.MatchString(s.Path):
			s.part = system
		case slices.ContainsFunc(s.functions, func(f *function) bool { return f.name == "LLVMFuzzerTestOneInput" }):
			s.part = harness
		}
	}
	r.addHarnessHelpers()
	// The code under test may be an installed header, or be in the harness's own file.
	if !r.hasLibrary() {
		r.moveToLibrary(func(s *source) bool { return s.part == system && !toolchainHeader.MatchString(s.Path) })
	}
	if !r.hasLibrary() {
		r.moveToLibrary(func(s *source) bool { return s.part == harness })
	}
}

func (r *Report) hasLibrary() bool {
	return slices.ContainsFunc(r.sources, func(s *source) bool { return s.part == library && len(s.lines) > 0 })
}

func (r *Report) moveToLibrary(belongs func(*source) bool) {
	for _, s := range r.sources {
		if belongs(s) {
			s.part = library
		}
	}
}

// addHarnessHelpers counts all of a folder such as fuzz/ as harness, if the library is elsewhere.
func (r *Report) addHarnessHelpers() {
	for _, own := range r.sources {
		folder := filepath.Dir(own.Path)
		if own.part != harness || !harnessFolder.MatchString(filepath.Base(folder)) {
			continue
		}
		isElsewhere := func(s *source) bool { return s.part == library && s.Unit && !isWithin(folder, s.Path) }
		if !slices.ContainsFunc(r.sources, isElsewhere) {
			continue
		}
		for _, s := range r.sources {
			if filepath.Dir(s.Path) == folder {
				s.part = harness
			}
		}
	}
}

func isWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// nameSources gives each source its path from the library's top folder, so that the page says little
// of the machine that made it. It then sorts them.
func nameSources(sources []*source) {
	top := topFolder(sources)
	taken := map[string]int{}
	for _, s := range sources {
		switch {
		case s.part == system:
			s.name = s.Path
		case isWithin(top, s.Path):
			s.name, _ = filepath.Rel(top, s.Path)
		default:
			s.name = filepath.Join(filepath.Base(filepath.Dir(s.Path)), filepath.Base(s.Path))
		}
		s.name = visible(s.name)
		taken[s.name]++
		if n := taken[s.name]; n > 1 {
			s.name += fmt.Sprintf(" (%d)", n)
		}
	}
	slices.SortFunc(sources, func(a, b *source) int { return cmp.Or(cmp.Compare(a.part, b.part), cmp.Compare(a.name, b.name)) })
	for i, s := range sources {
		s.number = i
	}
}

func topFolder(sources []*source) (top string) {
	for _, s := range sources {
		if s.part != library || !filepath.IsAbs(s.Path) {
			continue
		}
		top = cmp.Or(top, filepath.Dir(s.Path))
		for !isWithin(top, s.Path) {
			top = filepath.Dir(top)
		}
	}
	return top
}

// link is a place in the source. Its Address is empty if the page does not have that place.
type link struct {
	Text    string `json:"text"`
	Address string `json:"address,omitempty"`
}

// linkTo leads to a line. The page's script reads such addresses.
func (s *source) linkTo(line int) link {
	if s.name == "" {
		return link{Text: visible(fmt.Sprintf("%s:%d", filepath.Base(s.Path), line))}
	}
	escaped := strings.ReplaceAll(url.PathEscape(s.name), "%2F", "/")
	return link{fmt.Sprintf("%s:%d", s.name, line), fmt.Sprintf("#/%s:%d", escaped, line)}
}

// link leads to the site, which it names by its number on its line.
func (s *site) link() link {
	l := s.source.linkTo(s.line)
	l.Address += fmt.Sprintf(":%d", s.onLine)
	return l
}
