package triage

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"strings"

	"fizz/server/csource"
	"fizz/server/symbols"
)

const (
	maxSourceFile = 64 << 20
	maxSourceLine = 300
)

// identify returns the text of a bug's line, and an ID that stays the same when the line moves or
// is indented. Both are empty if the source cannot be read.
func identify(class string, at symbols.Frame) (source, id string) {
	if info, err := os.Stat(at.Path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSourceFile {
		return "", ""
	}
	data, _ := os.ReadFile(at.Path)
	file := csource.New(bytes.TrimPrefix(data, []byte(csource.BOM)))
	if at.Line < 1 || at.Line > file.Lines() {
		return "", ""
	}
	line := file.Line(at.Line)
	text, before := meaning(file, at.Line), squeeze(line[:min(max(at.Column-1, 0), len(line))])

	// Lines that are still equal are numbered from the end of the function before.
	twins := 0
	for i := at.Line - 1; inFunction(file, i); i-- {
		if meaning(file, i) == text {
			twins++
		}
	}
	source = strings.TrimSpace(line)
	source = strings.ToValidUTF8(source[:min(len(source), maxSourceLine)], "?")
	return source, makeID(at.Function, fmt.Sprintln(class, text, len(before), twins))
}

var (
	// Such as abort(); or assert(0);
	bareCall = regexp.MustCompile(`^\w+\((-?\d*|false)\);`)
	guard    = regexp.MustCompile(`\b(if|else|case|default|for|while)\b`)
)

// meaning is a line's text. A call that says nothing by itself is told by the condition above it, so
// that a new one does not take the ID of the next.
func meaning(file *csource.File, line int) string {
	text := squeeze(file.Line(line))
	if !bareCall.MatchString(text) {
		return text
	}
	for i := line - 1; inFunction(file, i); i-- {
		if guard.MatchString(file.Line(i)) {
			return squeeze(file.Line(i)) + text
		}
	}
	return text
}

func inFunction(file *csource.File, line int) bool {
	return line >= 1 && !strings.HasPrefix(file.Line(line), "}")
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

func makeID(function, what string) string {
	sum := sha256.Sum256([]byte(what))
	return fmt.Sprintf("%s@%x", nameable(function), sum[:4])
}
