package main

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"
)

// valueFlag is a flag whose text a valueReader checks.
func valueFlag(name, initial, usage string) *cli.StringFlag {
	return &cli.StringFlag{Name: name, Value: initial, DefaultText: initial, Usage: usage}
}

// pathList is a flag that can be repeated. A StringSliceFlag would split its paths at commas.
type pathList []string

func (l *pathList) String() string { return strings.Join(*l, " ") }

func (l *pathList) Set(path string) error {
	if path == "" {
		return errors.New("give it a path")
	}
	*l = append(*l, path)
	return nil
}

// valueReader converts flags and remembers the first mistake.
// A flag that is not given and has no default reads as zero.
type valueReader struct {
	c   *cli.Context
	err error
}

func readValue[T any](r *valueReader, name, want string, parse func(string) (T, bool)) (value T) {
	text := r.c.String(name)
	if text == "" && !r.c.IsSet(name) {
		return value
	}
	value, ok := parse(text)
	if !ok {
		r.err = cmp.Or(r.err, fmt.Errorf("--%s cannot be %q; give %s", name, text, want))
	}
	return value
}

func (r *valueReader) number(name string, least, most uint64) uint64 {
	want := fmt.Sprintf("a whole number from %d to %d", least, most)
	return readValue(r, name, want, func(text string) (uint64, bool) {
		n, err := strconv.ParseUint(text, 10, 64)
		return n, err == nil && least <= n && n <= most
	})
}

// limit reads a positive number that fits the 32-bit fields shared with the target.
func (r *valueReader) limit(name string) int { return int(r.number(name, 1, math.MaxInt32)) }

func (r *valueReader) duration(name string, least time.Duration) time.Duration {
	want := fmt.Sprintf("a time of at least %v, such as 90, 500ms or 1h30m", least)
	return readValue(r, name, want, func(text string) (time.Duration, bool) {
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			text += "s"
		}
		d, err := time.ParseDuration(text)
		return d, err == nil && d >= least
	})
}

// memory has a lower bound so that a forgotten unit is not taken for bytes.
func (r *valueReader) memory(name string) int64 {
	want := "a size of at least 1MiB, such as 512MiB or 2GiB"
	return readValue(r, name, want, func(text string) (int64, bool) {
		n, err := humanize.ParseBytes(text)
		return int64(n), err == nil && humanize.MiByte <= n && n <= math.MaxInt64
	})
}

func (r *valueReader) choice(name string, choices ...string) string {
	return readValue(r, name, "one of "+strings.Join(choices, ", "), func(text string) (string, bool) {
		return text, slices.Contains(choices, text)
	})
}
