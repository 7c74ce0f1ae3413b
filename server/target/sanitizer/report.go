package sanitizer

import (
	"regexp"
	"strconv"
	"strings"
)

// Leak is what Error calls LeakSanitizer's report.
const Leak = "leak"

// Race is what it calls ThreadSanitizer's report of two accesses.
const Race = "data-race"

// The summary names the error. Without it, under print_summary=0, the headline does.
var (
	summary  = naming(`SUMMARY: `)
	headline = naming(`(?:ERROR|WARNING): `)
)

// An error's name is one word, but for ThreadSanitizer's.
func naming(label string) *regexp.Regexp {
	var titles []string
	for _, each := range All {
		titles = append(titles, each.Title)
	}
	return regexp.MustCompile(label + `(?:` + strings.Join(titles, "|") + `): ` +
		`(data race|thread leak|[a-z]+ (?:of an? \w+ mutex|lock of a mutex)|[a-zA-Z][\w-]{0,39})`)
}

// Error returns what the last report in a text calls its error, or "".
func Error(text []byte) string {
	if strings.Contains(string(text), "ERROR: LeakSanitizer: detected memory leaks") {
		return Leak
	}
	for _, pattern := range []*regexp.Regexp{summary, headline} {
		lines := pattern.FindAllSubmatch(text, -1)
		if lines != nil {
			return strings.ReplaceAll(string(lines[len(lines)-1][1]), " ", "-")
		}
	}
	return ""
}

// Author returns the sanitizer that wrote the last report in a text. If none has, that is UBSan, whose
// runtime is the least that a program can have.
func Author(text []byte) Sanitizer {
	author, last := All[len(All)-1], -1
	for _, each := range All {
		at := strings.LastIndex(string(text), each.Title+": ")
		if at > last {
			author, last = each, at
		}
	}
	return author
}

var raceFrame = regexp.MustCompile(`(?m)^    #(\d+) .*\((.+)\+0x([0-9a-f]+)\)`)

// EarlierAccess returns the stack of a race's other access, as offsets in the executable of that name.
func EarlierAccess(report []byte, executable string) (offsets []uint64) {
	_, rest, _ := strings.Cut(string(report), "\n  Previous ")
	stack, _, _ := strings.Cut(rest, "\n\n")
	for _, frame := range raceFrame.FindAllStringSubmatch(stack, -1) {
		offset, err := strconv.ParseUint(frame[3], 16, 64)
		if err == nil && frame[2] == executable {
			offsets = append(offsets, offset)
		}
	}
	return offsets
}
