package report

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strconv"

	"al.essio.dev/pkg/shellescape"

	"fizz/server/results"
	"fizz/server/results/output"
)

const maxStderr = 16 << 10

type finding struct {
	output.Finding
	Place  link
	Frames []frame
	Values []value
	Stderr string
}

type frame struct {
	Function string
	Place    link
}

// link is a place in the source. Its ID is empty if the page does not have that line.
type link struct{ Text, ID string }

var location = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)

func linkTo(place string, sources []*source) link {
	m := location.FindStringSubmatch(place)
	if m == nil {
		return link{Text: place}
	}
	file, l := filepath.Base(m[1]), link{Text: filepath.Base(place)}
	line, _ := strconv.Atoi(m[2])
	for _, s := range sources {
		if lines := s.renumbered[presumed{file, line}]; len(lines) > 0 {
			l.ID = fmt.Sprintf("f%d-%d", lines[0].source.number, lines[0].line)
		} else if filepath.Base(s.Path) == file && line <= s.Lines() && (l.ID == "" || s.Path == m[1]) {
			l.ID = fmt.Sprintf("f%d-%d", s.number, line)
		}
	}
	return l
}

func findings(f *results.Folder, sources []*source) (list []finding) {
	for _, found := range f.Summary.All() {
		one := finding{Finding: found, Place: linkTo(found.Location, sources)}
		for _, fr := range found.Stack {
			one.Frames = append(one.Frames, frame{fr.Function, linkTo(fr.Location, sources)})
		}
		if in, err := f.Input(f.Reproducer(&found)); err == nil {
			one.Values = values(&in)
		}
		stderr, size, _ := f.Read(path.Join(path.Dir(found.Input), output.StderrFile), maxStderr)
		one.Stderr = string(stderr)
		if size > maxStderr {
			one.Stderr += fmt.Sprintf("\n… and %s more", plural(int(size-maxStderr), "byte"))
		}
		if one.Replay == "" {
			target := "TARGET"
			if f.Has(output.TargetFile) {
				target = filepath.Join(f.Path, output.TargetFile)
			}
			one.Replay = shellescape.QuoteCommand([]string{"fizz", "replay", target, filepath.Join(f.Path, found.Input)})
		}
		list = append(list, one)
	}
	return list
}
