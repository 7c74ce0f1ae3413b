// Package csource finds a condition's text in C source, given only a line and a column. It reads
// tokens and does not preprocess, so a macro's use stands for all that is in it.
package csource

import (
	"regexp"
	"sort"
	"strconv"
	"strings"
)

// File is a source's text, in any encoding that keeps ASCII.
type File struct {
	Text string
	// starts has the offset of each line.
	starts []int
	tokens []Token
}

// New splits a text into lines as clang does, at LF, CRLF and CR.
func New(text []byte) *File {
	f := &File{Text: string(text)}
	for i := range text {
		if i == 0 || text[i-1] == '\n' || text[i-1] == '\r' && text[i] != '\n' {
			f.starts = append(f.starts, i)
		}
	}
	return f
}

// Lines counts the lines.
func (f *File) Lines() int { return len(f.starts) }

// Bounds returns the offsets of a line without its ending. Lines count from 1.
func (f *File) Bounds(line int) Range {
	if line < 1 || line > len(f.starts) {
		return Range{}
	}
	r := Range{f.starts[line-1], len(f.Text)}
	if line < len(f.starts) {
		r.End = f.starts[line]
	}
	r.End = r.Start + len(strings.TrimRight(f.Text[r.Start:r.End], "\r\n"))
	return r
}

// Line returns a line's text, or nothing if there is no such line.
func (f *File) Line(line int) string {
	r := f.Bounds(line)
	return f.Text[r.Start:r.End]
}

// LineAt returns the line that has an offset.
func (f *File) LineAt(offset int) int { return sort.SearchInts(f.starts, offset+1) }

// Range is a part of a file's text. The zero value is none.
type Range struct{ Start, End int }

// Contains reports whether other lies within r.
func (r Range) Contains(other Range) bool {
	return other.End > 0 && r.Start <= other.Start && other.End <= r.End
}

// Marker is a #line directive or a preprocessor's line marker.
type Marker struct {
	// At is its own line. The next one counts as Line of File, which is empty if it stays the same.
	At, Line int
	File     string
}

var marker = regexp.MustCompile(`^#\s*(?:line\s+)?(\d+)(?:\s+"((?:[^"\\]|\\.)*)")?`)

// Markers lists the markers of a text.
func Markers(text []byte) (markers []Marker) {
	f := New(text)
	for at := 1; at <= f.Lines(); at++ {
		line := strings.TrimLeft(strings.TrimPrefix(f.Line(at), BOM), " \t")
		if !strings.HasPrefix(line, "#") {
			continue
		}
		m := marker.FindStringSubmatch(line)
		if m != nil {
			number, _ := strconv.Atoi(m[1])
			if plain, err := strconv.Unquote(`"` + m[2] + `"`); err == nil {
				m[2] = plain
			}
			markers = append(markers, Marker{at, number, m[2]})
		}
	}
	return markers
}
