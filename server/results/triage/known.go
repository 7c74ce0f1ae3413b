package triage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/server/build/files"
	"fizz/server/results/output"
)

// Known holds the findings that the user knows of. An entry has a name, an ID or both.
type Known []output.Finding

const maxKnownFile = 1 << 20

var (
	findingID   = regexp.MustCompile(`^[\w.+-]*@[0-9a-f]{8}$`)
	findingName = regexp.MustCompile(`^(hang|memory|exit|reach_error|assert|abort|signal|sanitizer|leak|SIG[A-Z0-9]+)$|` +
		`^[\w.+-]+-(\d+|0x[0-9a-f]+)$|^` + detailOverflow + `-[\w.+-]+$`)
	placedName = regexp.MustCompile(`^[\w-]+-[\w.+-]+\.[a-zA-Z+]+-\d+-\d+(-\d+)?$`)
)

// LoadKnown reads folders of findings, their JSON files, files that list names and IDs, and
// names and IDs themselves.
func LoadKnown(sources []string) (known Known, err error) {
	for _, source := range sources {
		var more Known
		info, err := os.Stat(source)
		switch entry, ok := parseKnown(source); {
		case ok && errors.Is(err, fs.ErrNotExist):
			more, err = Known{entry}, nil
		case err != nil:
			err = fmt.Errorf("%w, nor is it a finding's name or id", err)
		case info.IsDir() || filepath.Ext(source) == ".json":
			more, err = output.ReadFindings(source)
		default:
			more, err = readKnown(source)
		}
		if err != nil {
			return nil, fmt.Errorf("cannot read the known findings: %w; "+
				"give --known an output folder, a finding's folder, name or id, or a file with one of those two on each line", err)
		}
		known = append(known, more...)
	}
	return known, nil
}

func parseKnown(word string) (entry output.Finding, ok bool) {
	if findingID.MatchString(word) {
		return output.Finding{ID: word}, true
	}
	return output.Finding{Name: word}, findingName.MatchString(word)
}

func readKnown(path string) (known Known, err error) {
	data, err := files.ReadText(path, maxKnownFile)
	if err != nil {
		return nil, err
	}
	for i, line := range strings.Split(string(data), "\n") {
		line, comment, _ := strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		entry, ok := parseKnown(line)
		if !ok {
			return nil, fmt.Errorf("%s:%d: %.60q is not a finding's name or id", path, i+1, line)
		}
		// The manual has users note the name beside an ID, and an ID of the first release lacks the file.
		comment = strings.TrimSpace(comment)
		if entry.ID != "" && placedName.MatchString(comment) {
			entry.Name = comment
		}
		known = append(known, entry)
	}
	return known, nil
}

// Has reports whether a finding is known.
func (k Known) Has(f *output.Finding) bool {
	return slices.ContainsFunc(k, func(entry output.Finding) bool {
		if entry.ID == "" && entry.Kind == "" && entry.Name == f.Name {
			return true // the user means whichever bug has the name now
		}
		return hasID(&entry, f.ID) || hasID(f, entry.ID) || wasCalled(&entry, f)
	})
}

func hasID(f *output.Finding, id string) bool {
	return id != "" && (id == f.ID || slices.Contains(f.Aliases, id))
}

// succeeds reports whether a finding is an earlier one, shown by the same input in another build.
// That input is evidence too, so less has to agree than for Has.
func succeeds(now, earlier *output.Finding) bool {
	if (Known{*earlier}).Has(now) {
		return true
	}
	if earlier.Location == "" { // little but its kind was known
		return now.Kind == earlier.Kind || now.Kind == output.KindSanitizer && earlier.Kind == output.KindSignal
	}
	sameKind := classOf(now) == classOf(earlier) || now.Signal != "" && now.Signal == earlier.Signal
	hadID := slices.ContainsFunc(now.Former, func(former output.FormerName) bool { return former.ID == earlier.ID })
	return sameKind && (hadID || now.Location == earlier.Location || now.Source == "" || earlier.Source == "")
}
