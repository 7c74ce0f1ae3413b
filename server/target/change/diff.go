// Package change reads a unified diff, and finds the lines that it changes in a program.
package change

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"fizz/server/build/files"
)

const (
	// MaxDiffBytes is several times the diff between two releases of a large library.
	MaxDiffBytes = 64 << 20
	// maxLine is far beyond the end of any source that a compiler is given.
	maxLine = 1 << 24
)

const remedy = "give what git diff, git format-patch or diff -u writes"

var (
	// The parser takes the first folder off a name under a Git header, even after --no-prefix. Without
	// those headers it reads the names as they are. No line of a hunk can begin like one.
	gitHeader = regexp.MustCompile(`(?m)^diff --git .*$`)
	// These are all that a diff says of a file that was only moved, or is not text, or is on one side only.
	hunkless   = regexp.MustCompile(`(?m)^(diff --git |Only in |Binary files |Common subdirectories: )`)
	mergeDiff  = regexp.MustCompile(`(?m)^diff --(cc|combined) `)
	colourCode = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

// Diff is what a unified diff does to each file, but for those that it deletes.
type Diff struct {
	// Name is the diff's own, for messages.
	Name  string
	files []*file
}

// file has the hunks of all the patches that name it.
type file struct {
	name  string
	hunks []hunk
}

// hunk is a stretch of the new version of a file.
type hunk struct {
	// first is the number that the diff gives to the first of the lines.
	first int
	lines []hunkLine
}

type hunkLine struct {
	text  string
	added bool
	// afterGap says that lines before it were removed, and none put in their place.
	afterGap bool
}

// Parse reads a diff, or a series of them. One with no text at all is valid, and changes nothing.
func Parse(name string, data []byte) (*Diff, error) {
	text, err := files.Decode(name, data)
	if err != nil {
		return nil, err
	}
	text = colourCode.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), nil)
	if mergeDiff.Match(text) {
		return nil, fmt.Errorf("%s is the combined diff of a merge, which has no one old version; "+
			"give the diff against one parent, as from git diff HEAD^ HEAD", name)
	}
	patches, _, err := gitdiff.Parse(bytes.NewReader(gitHeader.ReplaceAll(text, nil)))
	if err != nil {
		return nil, fmt.Errorf("%s is a damaged diff (%.200s); %s", name, strings.TrimPrefix(err.Error(), "gitdiff: "), remedy)
	}
	if len(patches) == 0 && len(bytes.TrimSpace(text)) > 0 && !hunkless.Match(text) {
		return nil, fmt.Errorf("%s is not a unified diff; %s", name, remedy)
	}
	d, byName := &Diff{Name: name}, map[string]*file{}
	for _, patch := range patches {
		if patch.IsDelete {
			continue
		}
		f := byName[patch.NewName]
		if f == nil {
			f = &file{name: patch.NewName}
			byName[f.name], d.files = f, append(d.files, f)
		}
		for _, fragment := range patch.TextFragments {
			if fragment.NewPosition < 0 || fragment.NewPosition > maxLine {
				return nil, fmt.Errorf("%s is a damaged diff (it names line %d); %s", name, fragment.NewPosition, remedy)
			}
			f.hunks = append(f.hunks, newHunk(fragment))
		}
	}
	return d, nil
}

func newHunk(fragment *gitdiff.TextFragment) hunk {
	h := hunk{first: int(fragment.NewPosition)}
	if fragment.NewLines == 0 {
		h.first++ // a diff without context names the line before the gap
	}
	gap := false
	for _, line := range fragment.Lines {
		text := strings.TrimRight(line.Line, "\r\n")
		if line.Op == gitdiff.OpDelete {
			gap = gap || strings.ContainsAny(text, ";(")
			continue
		}
		added := line.Op == gitdiff.OpAdd
		h.lines = append(h.lines, hunkLine{text: text, added: added, afterGap: gap && !added})
		gap = false
	}
	return h
}
