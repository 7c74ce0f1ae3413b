package symbols

import (
	"debug/dwarf"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// sourceFrames returns the calls at an address, innermost first. The last may lack its function.
func sourceFrames(data *dwarf.Data, address uint64) []Frame {
	entries := data.Reader()
	unit, err := entries.SeekPC(address)
	if err != nil {
		return []Frame{{}}
	}
	lines, err := data.LineReader(unit)
	if lines == nil || err != nil {
		return []Frame{{}}
	}
	folder, _ := unit.Val(dwarf.AttrCompDir).(string)
	source, _ := unit.Val(dwarf.AttrName).(string)
	producer, _ := unit.Val(dwarf.AttrProducer).(string)
	place := func(file *dwarf.LineFile, line, column int) Frame {
		f := Frame{Clang: strings.Contains(producer, "clang")}
		if file != nil {
			f.Line, f.Column = line, column
			f.File, f.Path = spell(file.Name, folder, source)
		}
		return f
	}

	row := rowAt(lines, address)
	frames := []Frame{place(row.File, row.Line, row.Column)}
	frames[0].Discriminator = row.Discriminator
	files := lines.Files()
	for _, call := range slices.Backward(inlinedAt(data, entries, address)) {
		frames[len(frames)-1].Function = nameOf(data, call)
		number := func(a dwarf.Attr) int { n, _ := call.Val(a).(int64); return int(n) }
		var file *dwarf.LineFile
		i := number(dwarf.AttrCallFile)
		if i >= 0 && i < len(files) {
			file = files[i]
		}
		frames = append(frames, place(file, number(dwarf.AttrCallLine), number(dwarf.AttrCallColumn)))
	}
	return frames
}

// spell returns a file's name as the compiler was given it, and its absolute path. For DWARF 5,
// debug/dwarf puts the compiler's folder even before a name that is absolute.
func spell(name, folder, source string) (given, path string) {
	if folder == "" || !filepath.IsAbs(name) {
		return name, filepath.Join(folder, name)
	}
	given, inFolder := strings.CutPrefix(name, folder+"/")
	rooted := "/" + given
	if inFolder && (rooted == source || !exists(name) && exists(rooted)) {
		return rooted, rooted
	}
	return given, name
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// rowAt does not use SeekPC, which takes the table's sequences to be sorted. Code that the
// optimiser left without a line gets that of the code before it.
func rowAt(lines *dwarf.LineReader, address uint64) dwarf.LineEntry {
	var row, next, placed dwarf.LineEntry
	for row.EndSequence = true; lines.Next(&next) == nil; row = next {
		if row.EndSequence {
			placed = dwarf.LineEntry{}
			continue
		}
		if row.Line != 0 {
			placed = row
		}
		if row.Address <= address && address < next.Address {
			return placed
		}
	}
	return dwarf.LineEntry{}
}

// inlinedAt reads the rest of a unit, and returns the inlined calls at an address, outermost first.
func inlinedAt(data *dwarf.Data, entries *dwarf.Reader, address uint64) (calls []*dwarf.Entry) {
	for {
		e, err := entries.Next()
		if e == nil || err != nil || e.Tag == dwarf.TagCompileUnit || e.Tag == dwarf.TagSkeletonUnit {
			return calls
		}
		if e.Tag != dwarf.TagInlinedSubroutine {
			continue
		}
		ranges, _ := data.Ranges(e)
		if slices.ContainsFunc(ranges, func(r [2]uint64) bool { return r[0] <= address && address < r[1] }) {
			calls = append(calls, e)
		} else {
			entries.SkipChildren()
		}
	}
}

// nameOf follows an inlined call to its function, and a method to its declaration.
func nameOf(data *dwarf.Data, e *dwarf.Entry) string {
	for _, link := range []dwarf.Attr{dwarf.AttrAbstractOrigin, dwarf.AttrSpecification} {
		offset, ok := e.Val(link).(dwarf.Offset)
		if ok {
			entries := data.Reader()
			entries.Seek(offset)
			linked, _ := entries.Next()
			if linked != nil {
				e = linked
			}
		}
	}
	name, ok := e.Val(dwarf.AttrLinkageName).(string)
	if ok {
		return name
	}
	name, _ = e.Val(dwarf.AttrName).(string)
	return name
}

// sourcesOf returns the absolute path of each unit's source.
func sourcesOf(data *dwarf.Data) (paths []string) {
	entries := data.Reader()
	for {
		unit, err := entries.Next()
		if unit == nil || err != nil {
			return paths
		}
		entries.SkipChildren()
		folder, _ := unit.Val(dwarf.AttrCompDir).(string)
		source, _ := unit.Val(dwarf.AttrName).(string)
		if filepath.IsAbs(source) {
			folder = ""
		}
		paths = append(paths, filepath.Join(folder, source))
	}
}
