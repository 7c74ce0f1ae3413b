package triage

// The first release made its IDs another way, and users keep them in known files and output
// folders. This file works out what it called a bug, and matches its entries.

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fizz/server/results/output"
	"fizz/server/target/csource"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
)

var (
	// It took a function for one that only reports by its name.
	formerReporter = regexp.MustCompile(`(^|_|::)(?i:die|fatal|panic|bail|abort|assert|fail|failed|failure|error|unreachable)_*$|` +
		`[a-z](?:Die|Fatal|Panic|Abort|Assert|Fail|Failed|Failure|Error)$`)
	// It told a line such as `abort();` by the condition above it.
	bareCall = regexp.MustCompile(`^\w+\((-?\d*|false)\);`)
	guard    = regexp.MustCompile(`\b(if|else|case|default|for|while)\b`)

	locationParts = regexp.MustCompile(`^(.*?):(\d+)(:\d+)?$`)
)

// formerNames returns the names of the frame that the first release blamed, and of those that it
// blamed instead when the functions inside them had been compiled without a line table.
func formerNames(p *program.Program, what *output.Finding, calls stack, culprit int) (names []output.FormerName) {
	blamed := slices.IndexFunc(calls, func(f symbols.Frame) bool { return isOwn(f) && !formerReporter.MatchString(f.Function) })
	if blamed < 0 || !isDeliberate(what) {
		blamed = slices.IndexFunc(calls, isOwn)
	}
	for i, at := range calls {
		if !isOwn(at) || i < blamed || i > blamed && !callsByName(p, at, calls[i-1]) {
			continue
		}
		name := output.FormerName{Name: nameAt(what, at), File: fileKeys(p, at)[0], Line: at.Line}
		if i != culprit {
			name.Calls = calls[culprit : culprit+1].describe()
		}
		for _, at.Function = range spellings(p, at) {
			name.ID = formerID(p, classOf(what), at)
			names = append(names, name)
		}
	}
	return names
}

// spellings returns the names of a frame's function. Where it was inlined, it had the short one.
func spellings(p *program.Program, at symbols.Frame) []string {
	definition := definitionOf(p, at)
	if definition == nil || definition.Name == at.Function {
		return []string{at.Function}
	}
	return []string{at.Function, definition.Name}
}

// callsByName is false for a macro, which may have a bug of its own at the place of the call.
func callsByName(p *program.Program, caller, callee symbols.Frame) bool {
	text := p.Text(caller.Path)
	return text != nil && text.Word(caller.Line, caller.Column) == plainName(callee.Function)
}

func formerRecursion(p *program.Program, at symbols.Frame) output.FormerName {
	return output.FormerName{
		Name: fmt.Sprintf("%s-%s-%s", detailOverflow, nameable(filepath.Base(at.File)), nameable(at.Function)),
		ID:   hashedID(at.Function, detailOverflow), File: fileKeys(p, at)[0], Line: at.Line,
	}
}

func formerID(p *program.Program, class string, at symbols.Frame) string {
	file := p.Text(at.Path)
	if file == nil {
		return ""
	}
	lineAt := func(i int) string { return strings.TrimPrefix(file.Line(i), csource.BOM) }
	inFunction := func(i int) bool { return i >= 1 && !strings.HasPrefix(lineAt(i), "}") }
	meaning := func(line int) string {
		text := squeeze(lineAt(line))
		for i := line - 1; inFunction(i) && bareCall.MatchString(text); i-- {
			if guard.MatchString(lineAt(i)) {
				return squeeze(lineAt(i)) + text
			}
		}
		return text
	}
	line, text, twins := lineAt(at.Line), meaning(at.Line), 0
	before := squeeze(line[:min(max(at.Column-1, 0), len(line))])
	for i := at.Line - 1; inFunction(i); i-- {
		if meaning(i) == text {
			twins++
		}
	}
	return hashedID(at.Function, fmt.Sprintln(class, text, len(before), twins))
}

func squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// wasCalled reports whether an entry that the first release wrote is of this bug. One of its IDs
// could stand for several bugs, so all else that the entry says must agree too.
func wasCalled(entry, f *output.Finding) bool {
	if len(entry.Aliases) > 0 {
		return false
	}
	if entry.ID == "" && entry.Kind != "" && entry.Location == "" {
		return !entry.Stale && classOf(entry) == classOf(f) && hasCalls(entry, f)
	}
	return slices.ContainsFunc(f.Former, func(former output.FormerName) bool {
		if entry.ID != "" && former.ID != "" {
			return entry.ID == former.ID && fits(entry, former)
		}
		return !entry.Stale && hasName(entry, f, former) && fits(entry, former)
	})
}

// hasName is for when one side was without the source.
func hasName(entry, f *output.Finding, former output.FormerName) bool {
	if entry.Kind == "" {
		// Has compares the name of today, which may have been numbered because it is another's.
		return entry.ID == "" && entry.Name == former.Name && len(former.Calls) > 0
	}
	if entry.ID != "" && entry.Source == "" {
		return false // the ID is one of today's, made without the source
	}
	file, line, column := splitLocation(entry.Location)
	at := symbols.Frame{File: file, Line: line, Column: column}
	function := functionAt(entry, entry.Location)
	sameFunction := function == "" || slices.ContainsFunc(f.Stack, func(call output.Frame) bool { return plainName(call.Function) == function })
	return classOf(entry) == classOf(f) && nameAt(f, at) == former.Name && sameFunction
}

// fits compares the file, and the call that is blamed today.
func fits(entry *output.Finding, former output.FormerName) bool {
	if entry.Location == "" {
		return entry.Name == "" || strings.Contains(entry.Name, "-"+nameable(filepath.Base(former.File))+"-")
	}
	file, line, _ := splitLocation(entry.Location)
	was, is := "/"+strings.TrimLeft(filepath.Clean(file), "./"), "/"+strings.TrimLeft(former.File, "./")
	if !strings.HasSuffix(was, is) && !strings.HasSuffix(is, was) {
		return false
	}
	if len(former.Calls) == 0 || len(entry.Stack) == 0 {
		return true
	}
	blamed := former.Calls[0]
	_, lineNow, _ := splitLocation(blamed.Location)
	unplaced := true
	for _, call := range entry.Stack {
		_, lineThen, _ := splitLocation(call.Location)
		// The line has stayed, or has moved as far as the one that had the ID.
		inPlace := lineThen == lineNow || lineNow-lineThen == former.Line-line || lineThen == 0 && unplaced
		if plainName(call.Function) == plainName(blamed.Function) && inPlace {
			return true
		}
		unplaced = unplaced && lineThen == 0
	}
	return false
}

// hasCalls is for an entry without a place: a hang, a memory overrun, or a bug in a program that
// had no line table. Only the functions on its stack tell which it was.
func hasCalls(entry, f *output.Finding) bool {
	// A hang was stopped anywhere in its loop, also in a function that the loop calls.
	now := cmp.Or(functionAt(f, f.Location), innermost(f))
	if !entry.IsBug() {
		return slices.ContainsFunc(entry.Stack, func(call output.Frame) bool { return plainName(call.Function) == now })
	}
	then := functionsOf(entry)
	return len(then) > 0 && slices.Contains(then, now) && then[0] == innermost(f)
}

func functionsOf(f *output.Finding) (names []string) {
	for _, call := range f.Stack {
		names = append(names, plainName(call.Function))
	}
	return names
}

func innermost(f *output.Finding) string {
	if len(f.Stack) == 0 {
		return ""
	}
	return plainName(f.Stack[0].Function)
}

// functionAt returns the function on a finding's stack that has a location, or nothing.
func functionAt(f *output.Finding, location string) string {
	i := slices.IndexFunc(f.Stack, func(call output.Frame) bool { return call.Location == location })
	if i < 0 || location == "" {
		return ""
	}
	return plainName(f.Stack[i].Function)
}

func splitLocation(location string) (file string, line, column int) {
	parts := locationParts.FindStringSubmatch(location)
	if parts == nil {
		return "", 0, 0
	}
	line, _ = strconv.Atoi(parts[2])
	column, _ = strconv.Atoi(strings.TrimPrefix(parts[3], ":"))
	return parts[1], line, column
}
