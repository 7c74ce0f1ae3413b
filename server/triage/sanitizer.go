package triage

import (
	"path/filepath"
	"regexp"
	"strconv"

	"fizz/server/symbols"
	"fizz/server/trace"
)

var (
	reportStart = regexp.MustCompile(`ERROR: (\w+)Sanitizer:|: runtime error: `)
	summaryLine = regexp.MustCompile(`SUMMARY: \w+Sanitizer: ([a-zA-Z][\w-]{0,39})`)
	firstStack  = regexp.MustCompile(`(?m)(^ +#\d+ 0x.*\n)+`)
	// A frame has a line if the sanitizer found a symbolizer and the object has a line table.
	frameLine = regexp.MustCompile(`#\d+ 0x[0-9a-f]+ +(?:in (.*?) )?(?:\((.+?)\+0x([0-9a-f]+)\).*|(/.*?|\S+?):(\d+)(?::(\d+))?)\n`)
)

// readReport returns what a sanitizer's last report calls the error, and the report's first stack.
func readReport(stderr []byte, resolve Resolver) (detail string, calls stack) {
	starts := reportStart.FindAllSubmatchIndex(stderr, -1)
	if starts == nil {
		return "", nil
	}
	last := starts[len(starts)-1]
	report := stderr[last[0]:]
	if last[2] >= 0 && string(stderr[last[2]:last[3]]) == "Leak" {
		detail = detailLeak
	} else if m := summaryLine.FindSubmatch(report); m != nil {
		detail = string(m[1])
	}
	for _, m := range frameLine.FindAllStringSubmatch(string(firstStack.Find(report)), maxFrames) {
		if object := m[2]; object != "" {
			address, _ := strconv.ParseUint(m[3], 16, 64)
			calls = append(calls, resolve(trace.Frame{Object: object, Address: address})...)
			continue
		}
		f := symbols.Frame{Function: m[1], File: m[4], Path: m[4], Clang: filepath.IsAbs(m[4])}
		f.Line, _ = strconv.Atoi(m[5])
		f.Column, _ = strconv.Atoi(m[6])
		calls = append(calls, f)
	}
	return detail, calls
}
