package triage

import (
	"cmp"
	"regexp"
)

// A leak's summary has a number where the others name the error.
var reportLine = regexp.MustCompile(`ERROR: LeakSanitizer:|SUMMARY: \w+Sanitizer: ([a-zA-Z][\w-]{0,39})`)

// reportedError returns what the last report of a sanitizer calls the error, if there is one.
func reportedError(stderr []byte) string {
	lines := reportLine.FindAllSubmatch(stderr, -1)
	if lines == nil {
		return ""
	}
	return cmp.Or(string(lines[len(lines)-1][1]), detailLeak)
}
