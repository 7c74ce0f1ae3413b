package status

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"fizz/server/results/output"
)

// Clean escapes every character that a terminal would act on, so that text from a target is shown
// harmlessly and on one line.
func Clean(text string) string {
	var b strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if unicode.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return b.String()
}

// CleanLines is Clean for text that may have several lines. Tabs become spaces.
func CleanLines(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		lines[i] = Clean(line)
	}
	return strings.Join(lines, "\n")
}

// Row prints one row of a command's result.
func Row(w io.Writer, label, format string, args ...any) {
	fmt.Fprintf(w, "%-12s%s\n", label, Clean(fmt.Sprintf(format, args...)))
}

// Share spells a part of a whole.
func Share(covered, all int) string {
	if all == 0 {
		return "0/0"
	}
	// Rounded down, so that 100% means all.
	return fmt.Sprintf("%d/%d (%.1f%%)", covered, all, float64(1000*covered/all)/10)
}

func percent(share float64) string { return fmt.Sprintf("%d%%", int(100*share+1e-9)) }

func count(n uint64) string { return humanize.Comma(int64(n)) }

func span(seconds float64) string {
	return time.Duration(max(seconds, 0) * float64(time.Second)).Round(time.Second).String()
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// headline says what went wrong, and where.
func headline(f *output.Finding) string {
	what := cmp.Or(f.Signal, f.Kind)
	if f.Detail != "" && f.Detail != what {
		what += " (" + f.Detail + ")"
	}
	if f.Location != "" {
		what += " at " + f.Location
	}
	return Clean(what)
}

func standing(f *output.Finding) string {
	switch {
	case f.Stale:
		return "no longer reproduces"
	case f.Known:
		return "known"
	default:
		return "new"
	}
}

func failing(s *output.Summary) (n int) {
	for _, f := range s.All() {
		if f.Fails() {
			n++
		}
	}
	return n
}
