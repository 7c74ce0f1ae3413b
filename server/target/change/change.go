package change

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/server/target/csource"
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

// statements is a source's tokens, but for the comments.
type statements struct {
	*csource.File
	tokens []csource.Token
}

func newStatements(text *csource.File) statements {
	isComment := func(t csource.Token) bool { return t.Kind == csource.Comment }
	return statements{text, slices.DeleteFunc(slices.Clone(text.Tokens()), isComment)}
}

func (s statements) word(t csource.Token) string { return s.Text[t.Start:t.End] }

// on returns the numbers of the first token of a line, and of the first after it.
func (s statements) on(line int) (first, end int) {
	from := func(offset int) int {
		i, _ := slices.BinarySearchFunc(s.tokens, offset, func(t csource.Token, offset int) int { return t.Start - offset })
		return i
	}
	bounds := s.Bounds(line)
	return from(bounds.Start), from(bounds.End)
}

func (s statements) separates(t csource.Token) bool {
	return t.Kind == csource.Directive || slices.Contains([]string{";", "{", "}"}, s.word(t))
}

// placesOf returns where a line runs. Braces do not count, since compilers give them the code of
// whatever jumps past them. A line without code of its own, such as a constant argument, runs with
// the nearest line of its statement that has some.
func (s statements) placesOf(line int, code map[int][]place) []place {
	first, end := s.on(line)
	says := func(t csource.Token) bool { return !s.separates(t) && s.word(t) != "else" }
	if !slices.ContainsFunc(s.tokens[first:end], says) {
		return nil
	}
	if len(code[line]) > 0 {
		return code[line]
	}
	for _, direction := range []int{-1, 1} {
		for i := first; i >= 0 && i < len(s.tokens) && !s.separates(s.tokens[i]); i += direction {
			places := code[s.LineAt(s.tokens[i].Start)]
			if len(places) > 0 {
				return places
			}
			if (i-first)*direction > longestStatement {
				break
			}
		}
	}
	return nil
}

// longestStatement, in tokens, keeps the work on a generated table linear.
const longestStatement = 200
