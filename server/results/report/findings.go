package report

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/kballard/go-shellquote"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/results/reach"
)

const maxStderr = 16 << 10

// finding is a bug of one folder. If others have it too, they are in alsoIn.
type finding struct {
	output.Finding
	folder *results.Folder
	alsoIn []*results.Folder
	place  frame
	frames []frame
}

// frame is a place on a finding's stack.
type frame struct {
	function string
	// file is as the compiler was given it. It is empty if the place is not known.
	file         string
	line, column int
	// source, from 1, is the ledger's file of that name, if it has one.
	source int
}

var location = regexp.MustCompile(`^(.*?):(\d{1,9})(?::(\d{1,9}))?$`)

// collectFindings lists each bug once, those that fail a job first.
func (r *Report) collectFindings() (list []*finding) {
	for _, folder := range r.folders {
		for _, found := range folder.Summary.All() {
			f := &finding{Finding: found, folder: folder, place: r.locate(output.Frame{Location: found.Location})}
			for _, each := range found.Stack {
				f.frames = append(f.frames, r.locate(each))
				if each.Location == found.Location && f.place.function == "" {
					f.place = f.frames[len(f.frames)-1]
				}
			}
			if same := slices.IndexFunc(list, f.repeats); same >= 0 {
				list[same].absorb(f)
			} else {
				list = append(list, f)
			}
		}
	}
	slices.SortStableFunc(list, func(a, b *finding) int { return b.urgency() - a.urgency() })
	return list
}

// repeats reports whether another folder's finding is the same bug. The first release gave other IDs,
// so the place decides between its findings and later ones.
func (f *finding) repeats(other *finding) bool {
	if other.isIn(f.folder) {
		return false
	}
	if f.ID != "" && f.ID == other.ID {
		return true
	}
	a, b := f.place, other.place
	samePlace := a.source > 0 && a.source == b.source && a.line == b.line && a.column == b.column
	return samePlace && f.Label() == other.Label() && isOfFirstRelease(f.folder) != isOfFirstRelease(other.folder)
}

func (f *finding) isIn(folder *results.Folder) bool {
	return f.folder == folder || slices.Contains(f.alsoIn, folder)
}

func isOfFirstRelease(f *results.Folder) bool { return f.Ledger != nil && lacksSteps(f.Ledger) }

// absorb keeps the more urgent account of a bug.
func (f *finding) absorb(other *finding) {
	if other.urgency() > f.urgency() {
		other.alsoIn = slices.Concat(f.alsoIn, []*results.Folder{f.folder})
		*f = *other
		return
	}
	f.alsoIn = append(f.alsoIn, other.folder)
}

func (f *finding) urgency() int { return 4*count(f.Fails()) + 2*count(!f.Stale) + count(f.IsBug()) }

// standing says whether a finding is new, and if not, why it does not fail a job.
func (f *finding) standing() string {
	switch {
	case f.Stale:
		return "no longer reproduces"
	case f.Known:
		return "known"
	case !f.Fails():
		return "does not fail the job"
	case f.Unrepeated:
		return "new, and not repeated since"
	default:
		return "new"
	}
}

// locate finds a frame's file among the sources. Of several that end alike, it takes the one that
// has the frame's function.
func (r *Report) locate(f output.Frame) frame {
	found := frame{function: f.Function}
	m := location.FindStringSubmatch(f.Location)
	if m == nil {
		return found
	}
	found.file = m[1]
	found.line, _ = strconv.Atoi(m[2])
	found.column, _ = strconv.Atoi(m[3])
	// Clean drops the leading "../" of a path that begins with a slash.
	ending := filepath.Clean("/" + found.file)
	for number, paths := range r.ledger.paths {
		if !slices.ContainsFunc(paths, func(p string) bool { return strings.HasSuffix("/"+p, ending) }) {
			continue
		}
		candidate := found
		candidate.source = number + 1
		if found.source == 0 || len(r.functionsAt(found)) == 0 && len(r.functionsAt(candidate)) > 0 {
			found = candidate
		}
	}
	return found
}

// functionsAt returns the ledger's functions that a frame may be in.
func (r *Report) functionsAt(at frame) (numbers []int) {
	for number, f := range r.ledger.Functions {
		hasLine := at.source > 0 && f.Source == at.source && f.First <= at.line && at.line <= f.Last
		if hasLine && at.function != "" && strings.Contains(f.Name, at.function) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// crashes returns where the findings' runs ended.
func (r *Report) crashes() (list []reach.Crash) {
	for _, f := range r.findings {
		// A leak is placed at its allocation, which the run got past. No test has a failed allocation.
		if f.Stale || len(f.FailedAllocations) > 0 || strings.HasPrefix(f.Name, "leak") {
			continue
		}
		var functions []int
		var calls []reach.Place
		for _, at := range f.frames {
			functions = append(functions, r.functionsAt(at)...)
			if at.source > 0 && (at.source != f.place.source || at.line != f.place.line) {
				calls = append(calls, reach.Place{Source: at.source, Line: at.line})
			}
		}
		functions = slices.DeleteFunc(functions, func(number int) bool { return !f.isIn(r.ledger.functionFolders[number]) })
		list = append(list, reach.Crash{Functions: functions, Source: f.place.source, Line: f.place.line, Calls: calls})
	}
	return list
}

func (r *Report) linkToFrame(at frame) link {
	if at.source > 0 {
		p, _ := r.physicalLine(at.source, at.line)
		if p.source != nil && p.line <= p.source.Lines() {
			return p.source.linkTo(p.line)
		}
	}
	if at.file == "" {
		return link{}
	}
	return link{Text: visible(fmt.Sprintf("%s:%d", filepath.Base(at.file), at.line))}
}

// pathIn names a file of a folder, with that folder if there are several.
func (r *Report) pathIn(folder *results.Folder, name string) string {
	if len(r.folders) == 1 {
		return name
	}
	return filepath.Join(folder.Path, name)
}

// replay is the finding's command for where its folder is now. Paths within the current folder are
// relative, so that the command also works on a job's artefact.
func (f *finding) replay() string {
	input, target := filepath.Join(f.folder.Path, f.Input), cmp.Or(f.folder.Summary.Target, "TARGET")
	words, err := shellquote.Split(f.Replay)
	at := slices.IndexFunc(words, func(word string) bool { return strings.HasSuffix(word, "/"+f.Input) })
	if err != nil || at < len([]string{"fizz", "replay", "TARGET"}) {
		words, at = []string{"fizz", "replay", target, input}, 3
	}
	words[0], words[at] = "fizz", input
	if filepath.Base(words[at-1]) == output.TargetFile && f.folder.Has(output.TargetFile) {
		words[at-1] = filepath.Join(f.folder.Path, output.TargetFile)
	}
	here, _ := filepath.Abs(".")
	for i := range words[:at+1] {
		if filepath.IsAbs(words[i]) && isWithin(here, words[i]) {
			words[i], _ = filepath.Rel(here, words[i])
		}
	}
	return visible(shellescape.QuoteCommand(words))
}

// shownFinding is a finding as the page and the summary show it.
type shownFinding struct {
	output.Finding
	Standing, Command string
	// Targets names those that have it, if the report has several.
	Targets string
	Place   link
	Frames  []shownFrame
	Values  []value
	Stderr  string
}

type shownFrame struct {
	Function string
	Place    link
}

func (r *Report) show(f *finding) shownFinding {
	shown := shownFinding{Finding: f.Finding, Standing: f.standing(), Command: f.replay(), Place: r.linkToFrame(f.place)}
	for _, at := range f.frames {
		shown.Frames = append(shown.Frames, shownFrame{at.function, r.linkToFrame(at)})
	}
	if len(r.folders) > 1 {
		shown.Targets = targetName(f.folder)
		for _, other := range f.alsoIn {
			shown.Targets += ", " + targetName(other)
		}
	}
	if in, err := f.folder.Input(f.folder.Reproducer(&f.Finding)); err == nil {
		shown.Values = values(&in)
	}
	stderr, size, _ := f.folder.Read(path.Join(path.Dir(f.Input), output.StderrFile), maxStderr)
	shown.Stderr = string(stderr)
	if size > maxStderr {
		shown.Stderr += fmt.Sprintf("\n… and %s more", plural(int(size-maxStderr), "byte"))
	}
	return shown
}
