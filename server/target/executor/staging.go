package executor

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/target/abi"
)

// Every new process copies what is staged, so these keep its start below a second or two. A folder
// gets less, since it may only share its name with a subcommand.
const (
	maxStagedFile   = 1 << 30
	maxStagedFolder = 256 << 20
	maxStagedPaths  = 10_000
)

// staging is the plan for copying what a target's arguments name into its scratch folder. There the
// arguments work as they were typed, and no write reaches the user's files.
type staging struct {
	entries []abi.Staged
	// depth is how far above the working folder the copies reach.
	depth    int
	tooLarge []string
}

// stage plans for each argument that is a relative path to something, alone or in an option.
func stage(args []string, inputName string) (s staging) {
	var contents []abi.Staged
	if !slices.ContainsFunc(args, hasInputMark) {
		inputName = ""
	}
	for _, arg := range args {
		arg = pathIn(arg)
		steps := slices.DeleteFunc(strings.Split(arg, "/"), func(step string) bool { return step == "" || step == "." })
		info, err := os.Stat(arg)
		if filepath.IsAbs(arg) || !isStageable(steps, inputName) {
			continue
		}
		if err != nil { // it may be an output, whose folder must be there
			folder, err := os.Stat(filepath.Dir(arg))
			if err == nil && folder.IsDir() {
				s.add(steps[:len(steps)-1], abi.StagedFolder)
			}
			continue
		}
		path := strings.Join(steps, "/")
		inside := listing{room: maxStagedFolder}
		switch {
		case info.Mode().IsRegular() && info.Size() <= maxStagedFile:
			s.add(steps, abi.StagedFile)
		case info.IsDir() && inside.addFolder(path) && fits(slices.Concat(contents, inside.entries)):
			s.add(steps, abi.StagedFolder)
			contents = append(contents, inside.entries...)
		case info.Mode().IsRegular() || info.IsDir():
			s.tooLarge = append(s.tooLarge, arg)
		}
	}
	if len(contents) > 0 {
		s.entries = slices.Concat(s.entries, []abi.Staged{{Kind: abi.StagedContents}}, contents)
	}
	return s
}

// Stage fills a scratch folder as the runtime does, for a target that runs without fizz. It returns
// the folder to run in.
func (t *Target) Stage(scratch string) (string, error) {
	if t.command.Folder != "" {
		return t.command.Folder, nil
	}
	folder := scratch + strings.Repeat("/in", t.staging.depth)
	err := os.MkdirAll(folder, 0o700)
	for _, entry := range t.staging.entries {
		copied := filepath.Join(folder, entry.Path)
		switch entry.Kind {
		case abi.StagedFolder:
			err = cmp.Or(err, os.MkdirAll(copied, 0o700))
		case abi.StagedFile:
			err = cmp.Or(err, copyFile(entry.Path, copied))
		}
	}
	return folder, err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	copied, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o700)
	if err != nil {
		return err
	}
	_, err = io.Copy(copied, source)
	return cmp.Or(err, copied.Close())
}

// pathIn returns the part of an argument that may be a path, as in --output=PATH and -oPATH.
func pathIn(arg string) string {
	_, value, hasValue := strings.Cut(arg, "=")
	switch {
	case !strings.HasPrefix(arg, "-"):
		return arg
	case hasValue:
		return value
	case len(arg) > len("-o") && arg[1] != '-':
		return arg[len("-o"):]
	default:
		return arg
	}
}

// The working folder and those above it are there already, and the input file has its name.
func isStageable(steps []string, inputName string) bool {
	if len(steps) == 0 || steps[len(steps)-1] == ".." {
		return false
	}
	return steps[0] != inputName
}

// add stages a path, and the folders on the way to it.
func (s *staging) add(steps []string, kind byte) {
	level := 0
	for i, step := range steps {
		if step == ".." {
			level--
			s.depth = max(s.depth, -level)
			continue
		}
		level++
		entry := abi.Staged{Kind: abi.StagedFolder, Path: strings.Join(steps[:i+1], "/")}
		if i == len(steps)-1 {
			entry.Kind = kind
		}
		s.entries = append(s.entries, entry)
	}
}

// fits leaves half of the room for the arguments themselves.
func fits(entries []abi.Staged) bool {
	bytes := 0
	for _, entry := range entries {
		bytes += len(entry.Path) + 2
	}
	return bytes < abi.StagedBytes/2
}

// listing holds what lies in a folder.
type listing struct {
	entries []abi.Staged
	room    int64
}

// addFolder follows links, which in a copy would lead back to the user's files. It reports whether
// the folder is within the limits.
func (l *listing) addFolder(folder string) bool {
	children, _ := os.ReadDir(folder) // the target could not read it either
	for _, child := range children {
		path := folder + "/" + child.Name()
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			l.entries = append(l.entries, abi.Staged{Kind: abi.StagedFolder, Path: path})
			if !l.addFolder(path) {
				return false
			}
		case info.Mode().IsRegular():
			l.entries = append(l.entries, abi.Staged{Kind: abi.StagedFile, Path: path})
			l.room -= info.Size()
		}
		if l.room < 0 || len(l.entries) > maxStagedPaths {
			return false
		}
	}
	return true
}
