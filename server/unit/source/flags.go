package source

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kballard/go-shellquote"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var (
	// pathFlag and macroFlag have their value joined or in the next argument.
	pathFlag  = regexp.MustCompile(`^(-I|-isystem|-iquote|-idirafter|-include|-imacros)(.*)$`)
	macroFlag = regexp.MustCompile(`^(-D|-U)(.*)$`)
	// meaningFlag changes what the code means on any machine. The others of a build may be for another one.
	meaningFlag = regexp.MustCompile(`^-(std=.*|f(un)?signed-char|fshort-enums|fpack-struct|fwrapv|fms-extensions|fgnu89-inline)$`)
)

// compilation is an entry of compile_commands.json.
type compilation struct {
	Directory, File, Command string
	Arguments                []string
}

// BuildFlags returns the flags that a file is compiled with, from the compile_commands.json in a folder.
func BuildFlags(folder, file string) ([]string, error) {
	path := filepath.Join(folder, "compile_commands.json")
	if filepath.Ext(folder) == ".json" {
		path = folder
	}
	database, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%w; CMake writes that file with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "+
			"or give the flags after -- in place of -p", err)
	}
	defer database.Close()
	var entries []compilation
	if err := json.NewDecoder(transform.NewReader(database, unicode.BOMOverride(transform.Nop))).Decode(&entries); err != nil {
		return nil, fmt.Errorf("%s is no compilation database: %w; have the build write it again", path, err)
	}
	wanted, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		directory := under(filepath.Dir(path), entry.Directory)
		if listed, _ := os.Stat(under(directory, entry.File)); !os.SameFile(listed, wanted) {
			continue
		}
		if entry.Arguments == nil {
			if entry.Arguments, err = shellquote.Split(entry.Command); err != nil {
				return nil, fmt.Errorf("%s has a broken command for %s: %w", path, file, err)
			}
		}
		return joinFlags(entry.Arguments, directory, meaningFlag.MatchString), nil
	}
	return nil, fmt.Errorf("%s has no entry for %s, so its flags are unknown; give them after -- in place of -p", path, file)
}

// UserFlags returns the flags after --, each as one word.
func UserFlags(args []string) []string {
	return joinFlags(args, "", func(string) bool { return true })
}

// joinFlags joins flags with their values, and keeps of the others those that keep accepts. It drops
// NDEBUG, because asserts tell what a function expects.
func joinFlags(args []string, directory string, keep func(string) bool) (flags []string) {
	for i := 0; i < len(args); i++ {
		path, parts := pathFlag.FindStringSubmatch(args[i]), macroFlag.FindStringSubmatch(args[i])
		if path != nil {
			parts = path
		}
		if parts == nil {
			if keep(args[i]) {
				flags = append(flags, args[i])
			}
			continue
		}
		value := parts[2]
		if value == "" && i+1 < len(args) {
			i++
			value = args[i]
		}
		if path != nil && directory != "" {
			value = nearby(under(directory, value))
		}
		if name, _, _ := strings.Cut(value, "="); name != "NDEBUG" {
			flags = append(flags, parts[1]+value)
		}
	}
	return flags
}

func under(directory, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(directory, path)
}

// nearby makes a path relative if it lies in the current folder, as the test file will show it.
func nearby(path string) string {
	here, _ := os.Getwd()
	if relative, err := filepath.Rel(here, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
