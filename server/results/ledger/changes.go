package ledger

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/reach"
	"fizz/server/target/change"
)

// maxLineText is how much of a line the summary quotes.
const maxLineText = 200

var location = regexp.MustCompile(`^(.*?):(\d{1,9})(?::\d{1,9})?$`)

// Changes says which changed lines runs came to. An outcome counts even if no fresh process confirmed
// it, so a line that is named as unreached surely is. A line that needs one of the uncertain outcomes is unknown.
func (l *Ledger) Changes(changed *change.Change, c *Campaign, uncertain []uint32, findings []output.Finding) (d output.Diff) {
	certain := l.analyse(changed, c, nil, findings)
	possible := certain
	if len(uncertain) > 0 {
		possible = l.analyse(changed, c, uncertain, findings)
	}
	d.Unreached = []output.ChangedLine{}
	for _, line := range changed.Lines {
		state := reach.Never
		for step, index := range line.Steps {
			state = max(state, certain.LineState(step, index), min(possible.LineState(step, index), reach.Unknown))
		}
		named := output.ChangedLine{
			Location: fmt.Sprintf("%s:%d", line.File, line.Number),
			Source:   strings.ToValidUTF8(line.Text[:min(len(line.Text), maxLineText)], "?"),
		}
		switch state {
		case reach.Never:
			d.Unreached = append(d.Unreached, named)
		case reach.Unknown:
			d.Unknown = append(d.Unknown, named)
		default:
			d.Reached++
		}
	}
	return d
}

// analyse takes some more outcomes for covered than the campaign has.
func (l *Ledger) analyse(changed *change.Change, c *Campaign, more []uint32, findings []output.Finding) *reach.Analysis {
	file := *c.File()
	file.Sources = listSources(l.program, changed.Course)
	addCourse(&file, changed.Course)
	file.Sites = l.sites(file.Sources)
	l.mu.Lock()
	for outcome, had := range l.had {
		file.Sites[outcome/2].Outcomes[outcome&1].Covered = had || c.Covered[outcome]
	}
	l.mu.Unlock()
	for _, outcome := range more {
		file.Sites[outcome/2].Outcomes[outcome&1].Covered = true
	}
	addTests(&file, c.Tests)
	return reach.Analyse(&file, crashesOf(&file, findings))
}

// crashesOf says where the findings' runs ended. A leak is placed at its allocation, which the run got past.
func crashesOf(file *output.Ledger, findings []output.Finding) (crashes []reach.Crash) {
	for _, f := range findings {
		if f.Stale || strings.HasPrefix(f.Name, "leak") {
			continue
		}
		var crash reach.Crash
		for _, frame := range f.Stack {
			functions, line := functionsAt(file, frame)
			if len(functions) == 0 {
				continue
			}
			crash.Functions = append(crash.Functions, functions...)
			source := file.Functions[functions[0]].Source
			if frame.Location == f.Location {
				crash.Source, crash.Line = source, line
			} else {
				crash.Calls = append(crash.Calls, reach.Place{Source: source, Line: line})
			}
		}
		crashes = append(crashes, crash)
	}
	return crashes
}

// functionsAt returns the functions that a frame may be in, and its line.
func functionsAt(file *output.Ledger, frame output.Frame) (functions []int, line int) {
	m := location.FindStringSubmatch(frame.Location)
	if m == nil {
		return nil, 0
	}
	line, _ = strconv.Atoi(m[2])
	ending := filepath.Clean("/" + m[1]) // without any leading "../"
	for number, f := range file.Functions {
		hasLine := f.Source > 0 && f.First <= line && line <= f.Last && strings.Contains(f.Name, frame.Function)
		if hasLine && strings.HasSuffix(filepath.Clean("/"+file.Sources[f.Source-1].Path), ending) {
			functions = append(functions, number)
		}
	}
	return functions, line
}
