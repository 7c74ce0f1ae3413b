package corpus

import (
	"errors"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"

	"fizz/server/build/files"
	"fizz/server/target/trace"
)

// The limits of a dictionary.
const (
	MaxDictionarySize = 16 << 20
	MaxWords          = 100_000
	MaxWordSize       = 4096
)

// maxBadLinesShown keeps a file that is no dictionary from filling the screen.
const maxBadLinesShown = 10

// Dictionary holds the words of a file, and a warning for each of its lines that has none.
type Dictionary struct {
	Words    [][]byte
	Warnings []string
}

// AllLevels is the level that admits every word.
const AllLevels = math.MaxInt

// LoadDictionary reads a dictionary of AFL++ or libFuzzer. As in AFL++, FILE@N leaves out the words
// above level N, and a folder has one word in each file.
func LoadDictionary(path string) (d Dictionary, err error) {
	level := AllLevels
	info, err := os.Stat(path)
	file, n, hasLevel := cutLevel(path)
	if hasLevel && err != nil { // a file whose own name ends in @N comes first
		path, level = file, n
		info, err = os.Stat(path)
	}
	if err != nil {
		return d, fmt.Errorf("cannot read the dictionary: %w; check the path", err)
	}
	if info.IsDir() {
		d.Words, err = loadWordFiles(path)
		return d, err
	}
	data, err := readFile(path, MaxDictionarySize)
	if err != nil {
		return d, err
	}
	return ParseDictionary(path, data, level)
}

func cutLevel(text string) (name string, level int, ok bool) {
	at := strings.LastIndexByte(text, '@')
	level, err := strconv.Atoi(text[at+1:])
	if at < 0 || err != nil || level < 0 {
		return text, 0, false
	}
	return text[:at], level, true
}

func loadWordFiles(folder string) (words [][]byte, err error) {
	entries, err := List(trace.File, folder)
	if err != nil {
		return nil, err
	}
	if len(entries) > MaxWords {
		return nil, fmt.Errorf("the dictionary %s has more than %d words; keep the useful ones", folder, MaxWords)
	}
	for _, e := range entries {
		word, err := readAll(e.Name, e.open, MaxWordSize)
		if err != nil {
			return nil, fmt.Errorf("each file in the dictionary %s is one word, but %w", folder, err)
		}
		if len(word) > 0 {
			words = append(words, word)
		}
	}
	return words, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// ParseDictionary returns the distinct words up to a level, from lines like name@level="word".
func ParseDictionary(name string, data []byte, level int) (d Dictionary, err error) {
	if data, err = files.Decode(name, data); err != nil {
		return d, err
	}
	seen, number, bad := map[string]bool{"": true}, 0, 0
	for line := range strings.Lines(lineEnds.Replace(string(data))) {
		number++
		line = strings.TrimSpace(line)
		if len(line) == 0 || line[0] == '#' {
			continue
		}
		word, wordLevel, err := parseEntry(line)
		switch {
		case err != nil:
			bad++
			if bad <= maxBadLinesShown {
				d.Warnings = append(d.Warnings, fmt.Sprintf("%s:%d: skipping this line: %v", name, number, err))
			}
		case wordLevel > level || seen[string(word)]:
		case len(d.Words) == MaxWords:
			return d, fmt.Errorf("%s:%d: there are more than %d words; keep the useful ones", name, number, MaxWords)
		default:
			d.Words, seen[string(word)] = append(d.Words, word), true
		}
	}
	if bad > maxBadLinesShown {
		d.Warnings = append(d.Warnings, fmt.Sprintf("%s: skipping %d more lines; check that it is a dictionary", name, bad-maxBadLinesShown))
	}
	return d, nil
}

func parseEntry(line string) (word []byte, level int, err error) {
	label, quoted, _ := strings.Cut(line, `"`)
	text, closed := strings.CutSuffix(quoted, `"`)
	if !closed {
		return nil, 0, fmt.Errorf(`%.60q is not a dictionary entry; write "word" or name="word", alone on its line`, line)
	}
	_, level, _ = cutLevel(strings.TrimRight(label, "= \t"))
	for text != "" {
		b, size := text[0], 1
		if b == '\\' {
			if b, size, err = unescape(text); err != nil {
				return nil, 0, err
			}
		}
		if len(word) == MaxWordSize {
			return nil, 0, fmt.Errorf("the word is longer than %d bytes; give it as a seed with --corpus", MaxWordSize)
		}
		word, text = append(word, b), text[size:]
	}
	return word, level, nil
}

func unescape(text string) (b byte, size int, err error) {
	if len(text) == 1 {
		return 0, 0, errors.New(`the closing quote is escaped; write a backslash as \\`)
	}
	i := strings.IndexByte(`\"nrt`, text[1])
	if i >= 0 {
		return "\\\"\n\r\t"[i], 2, nil
	}
	if len(text) >= 4 && text[1] == 'x' {
		if n, err := strconv.ParseUint(text[2:4], 16, 8); err == nil {
			return byte(n), 4, nil
		}
	}
	return 0, 0, fmt.Errorf(`the backslash before %.3q begins no escape; write \\, \" or \x and two hex digits`, text[1:])
}
