package change

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/server/target/program"
)

// compiled matches the names of files that are compiled by themselves. A header without code is no news.
var compiled = regexp.MustCompile(`(?i)\.(c|cc|cpp|cxx|c\+\+)$`)

// Change is what a diff changes in a program.
type Change struct {
	Course *program.Course
	// Lines are the added and changed lines that have code, by file and then in order.
	Lines []Line
	// Goals are the steps of those lines, and the steps that follow removed code.
	Goals []int
	// Words are the strings in and near the change, and Names finds those for other code.
	Words [][]byte
	Names *Names

	// Absent names the C and C++ files of the diff that are not in the program.
	Absent []string
	// Edited names the files that have changed since the build, so that no line of theirs can be placed.
	Edited []string
	// Unmatched names the files whose built text lacks some of the added lines.
	Unmatched []string
}

// Line is a changed line.
type Line struct {
	// File is as the diff names it, without Git's prefix. Number is that in the built source.
	File   string
	Number int
	Text   string
	places []place
}

// Steps yields each step of the course that has the line, and the line's index in that step.
func (l *Line) Steps(yield func(step, index int) bool) {
	for _, at := range l.places {
		if !yield(at.step, at.index) {
			return
		}
	}
}

// In finds the diff's lines in a program. The dictionary is the user's.
func (d *Diff) In(p *program.Program, dictionary [][]byte) *Change {
	c := &Change{Course: p.Course(), Names: NewNames(p, dictionary)}
	wanted := map[string]bool{}
	for _, f := range d.files {
		wanted[filepath.Base(f.name)] = true
	}
	sources := sourcesOf(p, c.Course, wanted)
	words := vocabulary{names: c.Names}
	for _, f := range d.files {
		m := bestMatch(p, f, sources[filepath.Base(f.name)])
		switch {
		case m == nil && compiled.MatchString(f.name):
			c.Absent = append(c.Absent, gitPrefix.ReplaceAllString(f.name, ""))
		case m == nil:
		case m.text == nil:
			c.Edited = append(c.Edited, m.name)
		default:
			words.add(m, c.addFile(p, m))
		}
	}
	slices.Sort(c.Goals)
	c.Goals, c.Words = slices.Compact(c.Goals), words.list()
	return c
}

// addFile returns the functions that the file's changes are in.
func (c *Change) addFile(p *program.Program, m *match) (changed []*program.Function) {
	if m.lost > 0 {
		c.Unmatched = append(c.Unmatched, m.name)
	}
	functions := slices.DeleteFunc(slices.Clone(p.Functions), func(f *program.Function) bool {
		return !slices.Contains(m.paths, f.Path)
	})
	addGoals := func(line int, places []place) {
		for _, at := range places {
			c.Goals = append(c.Goals, at.step)
		}
		f := functionAt(functions, line)
		if f != nil && !slices.Contains(changed, f) {
			changed = append(changed, f)
		}
	}
	text := newStatements(m.text)
	for _, number := range m.added {
		places := text.placesOf(number, m.code)
		if len(places) > 0 {
			line := Line{File: m.name, Number: number, Text: strings.TrimSpace(m.text.Line(number)), places: places}
			c.Lines = append(c.Lines, line)
			addGoals(number, places)
		}
	}
	// A removed check leaves no line, but its bug is in the code that comes next.
	for _, number := range m.gaps {
		f := functionAt(functions, number)
		if f == nil || number == f.First {
			continue
		}
		for number < f.Last && len(m.code[number]) == 0 {
			number++
		}
		addGoals(number, m.code[number])
	}
	return changed
}

func functionAt(functions []*program.Function, line int) *program.Function {
	i := slices.IndexFunc(functions, func(f *program.Function) bool { return f.First <= line && line <= f.Last })
	if i < 0 {
		return nil
	}
	return functions[i]
}
