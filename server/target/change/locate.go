package change

import (
	"cmp"
	"slices"
	"strings"

	"fizz/server/target/csource"
)

const (
	// A line of a hunk that does not fit as a whole is found by itself if it is among leastRun lines in
	// a row that match. Three of context and the line itself are what any hunk has on either side.
	leastRun = 4
	// Matching lines are counted up to this far from the line, in each direction.
	farthestMatch = 8
)

// located is where a file's changes are in one source.
type located struct {
	// added has the numbers of the added lines, and gaps those of the lines that follow removed ones.
	added, gaps []int
	// lost counts the added lines that the source does not have, but for those without a word.
	lost int
	// fits counts the hunks that the source has whole.
	fits int
}

// locator finds hunks by their text, as patch does, since the numbers in a diff are off when a later
// patch or a merge has moved its lines.
type locator struct {
	// lines has the key of each line, from 1, and numbers the lines that have each key.
	lines   []string
	numbers map[string][]int
}

// key leaves out the white space, which diff -w does not keep apart.
func key(line string) string {
	return strings.Join(strings.Fields(strings.TrimPrefix(line, csource.BOM)), "")
}

func locate(f *file, source *csource.File) (found located) {
	l := locator{lines: make([]string, source.Lines()+1), numbers: map[string][]int{}}
	for number := 1; number <= source.Lines(); number++ {
		text := key(source.Line(number))
		l.lines[number], l.numbers[text] = text, append(l.numbers[text], number)
	}
	for _, h := range f.hunks {
		l.addHunk(h, &found)
	}
	slices.Sort(found.added)
	found.added = slices.Compact(found.added)
	return found
}

func (l *locator) addHunk(h hunk, found *located) {
	if len(h.lines) == 0 {
		found.gaps = append(found.gaps, h.first)
		return
	}
	keys := make([]string, len(h.lines))
	for i, line := range h.lines {
		keys[i] = key(line.text)
	}
	fitsAsNumbered := h.first+len(keys) <= len(l.lines) && slices.Equal(l.lines[h.first:h.first+len(keys)], keys)
	whole := true
	for i, line := range h.lines {
		if !line.added && !line.afterGap {
			continue
		}
		number := h.first + i
		if !fitsAsNumbered {
			number = l.find(keys, i, number)
		}
		switch {
		case number > 0 && line.added:
			found.added = append(found.added, number)
		case number > 0:
			found.gaps = append(found.gaps, number)
		case line.added && strings.Trim(keys[i], "{};") != "":
			found.lost++
			whole = false
		}
	}
	if whole {
		found.fits++
	}
}

// find returns the line of the source that is the i-th of a hunk, or 0. Of several it takes the one
// with most of the hunk around it, and then the nearest to the expected one.
func (l *locator) find(keys []string, i, expected int) (best int) {
	bestRun := 0
	offset := func(number int) int { return max(number-expected, expected-number) }
	candidates := l.numbers[keys[i]]
	for _, number := range candidates {
		run := 1 + l.matches(keys, i, number, -1) + l.matches(keys, i, number, 1)
		if cmp.Or(run-bestRun, offset(best)-offset(number)) > 0 {
			best, bestRun = number, run
		}
	}
	// Without context, only a text that the source has once says where the line is.
	isOnlyPlace := bestRun == len(keys) && len(candidates) == 1
	if bestRun < leastRun && !isOnlyPlace {
		return 0
	}
	return best
}

// matches counts the lines in one direction that are the same in the hunk and in the source.
func (l *locator) matches(keys []string, i, number, direction int) (count int) {
	for ; count < farthestMatch; count++ {
		i, number = i+direction, number+direction
		if i < 0 || i >= len(keys) || number < 1 || number >= len(l.lines) || keys[i] != l.lines[number] {
			break
		}
	}
	return count
}

// sketch stands in for a source that cannot be read. It has the diff's lines, and all others are blank.
func sketch(f *file) *csource.File {
	var lines []string
	for _, h := range f.hunks {
		for i, line := range h.lines {
			number := max(h.first, 1) + i
			lines = append(lines, make([]string, max(number-len(lines), 0))...)
			lines[number-1] = line.text
		}
	}
	return csource.New([]byte(strings.Join(lines, "\n")))
}
