package triage

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/target/csource"
	"fizz/server/target/program"
	"fizz/server/target/symbols"
)

const (
	maxSourceLine = 300
	// A file is recognised again when one of its name joins the program, if they differ within this many folders.
	aliasFolders = 3
)

// identity is a bug's signature, and the others that it would have in a slightly different build.
//
// A signature has as little in it as tells the bug from all others in the program, so that it
// outlasts most edits. When an edit adds an equal line or file, both get a longer signature. The
// old one's is among its earlier aliases, and the new one's is not.
type identity struct {
	id      string
	aliases []string
}

// withoutSource returns the ID that it has where the source cannot be read.
func (i identity) withoutSource() string {
	if len(i.aliases) == 0 {
		return i.id
	}
	return i.aliases[len(i.aliases)-1]
}

// identify signs a fault of a class at a place in the program. The way is as a culprit has it.
func identify(p *program.Program, class string, at symbols.Frame, way []identity) identity {
	fault, faultWithoutSource := class, class
	for _, step := range way {
		fault += " " + step.id
		faultWithoutSource += " " + step.withoutSource()
	}
	function := plainName(at.Function)
	if at.Line == 0 {
		return identity{id: makeID(function, fault, at.InSymbol.Offset, at.InSymbol.Size, at.InSymbol.Namesakes)}
	}
	definition := definitionOf(p, at)
	if definition != nil {
		function = plainName(definition.Name)
	}
	files := fileKeys(p, at)
	var ids []string
	for _, line := range lineKeys(p, at) {
		for _, file := range files {
			ids = append(ids, makeID(function, fault, file, line))
		}
	}
	ids = append(ids, makeID(function, faultWithoutSource, files[0], codeKey(p, definition, at)))
	return identity{ids[0], ids[1:]}
}

func makeID(function string, facts ...any) string {
	return hashedID(function, fmt.Sprintln(facts...))
}

func hashedID(function, text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%s@%x", nameable(function), sum[:4])
}

// lineKeys describes a place by its source, if that can be read. The first key is its own.
func lineKeys(p *program.Program, at symbols.Frame) []string {
	text := p.Text(at.Path)
	if text == nil {
		return nil
	}
	place, found := text.Place(at.Line, at.Column)
	if !found {
		return nil
	}
	plain := fmt.Sprintln(place.Line, place.Token, place.Guards)
	if text.Word(at.Line, at.Column) == "" { // clang was given the preprocessor's output
		plain += fmt.Sprintln(at.Column)
	}

	// A twin in a function of another name has another ID anyway.
	inNamesake := func(twin csource.Place) bool {
		return slices.Contains(strings.Fields(twin.Scopes), strings.TrimPrefix(plainName(at.Function), "~"))
	}
	var rivals, alike, number int
	lines, twins := text.Twins(place)
	for i, twin := range twins {
		if lines[i] == at.Line {
			number = alike
			continue
		}
		if inNamesake(twin) || !inNamesake(place) {
			rivals++
		}
		if twin == place {
			alike++
		}
	}
	// With their count in it, one of several lines that nothing tells apart never takes another's ID.
	exact := plain + fmt.Sprintln(place.Scopes, place.Before, number, alike)
	if rivals > 0 {
		return []string{exact}
	}
	return []string{plain, exact}
}

// codeKey describes a place without its source. Any change to its function changes the key, since
// another bug may then be on the line.
func codeKey(p *program.Program, definition *program.Function, at symbols.Frame) string {
	if definition == nil || at.Line < definition.First || at.Line > definition.Last {
		return fmt.Sprintln(at.Line, at.Column)
	}
	overloadsAbove := map[int]bool{}
	for _, f := range p.Functions {
		if f.Path == definition.Path && f.First < definition.First && plainName(f.Name) == plainName(definition.Name) {
			overloadsAbove[f.First] = true
		}
	}
	return fmt.Sprintln(definition.Shape, len(overloadsAbove), at.Line-definition.First, at.Column)
}

// fileKeys names a frame's file without the folder that the project is in. The first key is its
// own: the base name, or the path from where it parts from the files that it could be taken for.
func fileKeys(p *program.Program, at symbols.Frame) []string {
	path, others := namesakes(p, at)
	parts := strings.Split(strings.TrimPrefix(path, "/"), "/")
	ending := func(folders int) string { return "./" + strings.Join(parts[len(parts)-1-folders:], "/") }

	keys, folders := []string{filepath.Base(path)}, 0
	if len(others) > 0 {
		outside := func(other string) bool {
			return !strings.HasPrefix(other, strings.TrimSuffix(path, ending(folders)[2:]))
		}
		for folders < len(parts)-1 && slices.ContainsFunc(others, outside) {
			folders++
		}
		keys[0] = ending(folders)
	}
	for folders++; folders <= min(aliasFolders, len(parts)-1); folders++ {
		keys = append(keys, ending(folders))
	}
	return keys
}

// namesakes returns a frame's path, and the program's other files of that base name which may have
// a function of its name.
func namesakes(p *program.Program, at symbols.Frame) (path string, others []string) {
	path, base, name := at.Path, filepath.Base(at.Path), plainName(at.Function)
	definition := definitionOf(p, at)
	if definition != nil && filepath.Base(definition.Path) == base {
		path = definition.Path
	}
	for _, f := range p.Functions {
		if filepath.Base(f.Path) == base && plainName(f.Name) == name {
			others = append(others, f.Path)
		}
	}
	if definition == nil && at.Object != nil {
		others = append(others, only(at.Object.Sources, func(source string) bool { return filepath.Base(source) == base })...)
	}
	return path, only(others, func(other string) bool { return other != path })
}

// sourceLine returns the text of a frame's line, or nothing if the source cannot be read.
func sourceLine(p *program.Program, at symbols.Frame) string {
	text := p.Text(at.Path)
	if text == nil {
		return ""
	}
	line := strings.TrimSpace(strings.TrimPrefix(text.Line(at.Line), csource.BOM))
	return strings.ToValidUTF8(line[:min(len(line), maxSourceLine)], "?")
}
