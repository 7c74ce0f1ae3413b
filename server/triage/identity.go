package triage

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"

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
	lines := strings.Split(strings.TrimPrefix(string(data), "\ufeff"), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return "", ""
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	line := lines[at.Line-1]
	text, before := squeeze(line), squeeze(line[:min(max(at.Column-1, 0), len(line))])
	// Equal lines, such as "abort();", are numbered from the end of the function before.
	twins := 0
	for i := at.Line - 2; i >= 0 && !strings.HasPrefix(lines[i], "}"); i-- {
		if squeeze(lines[i]) == text {
			twins++
		}
	}
	source = strings.TrimSpace(line)
	source = strings.ToValidUTF8(source[:min(len(source), maxSourceLine)], "?")
	return source, makeID(at.Function, fmt.Sprintln(class, text, len(before), twins))
}

func makeID(function, what string) string {
	sum := sha256.Sum256([]byte(what))
	return fmt.Sprintf("%s@%x", nameable(function), sum[:4])
}
