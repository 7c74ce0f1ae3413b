// Package unit measures the tests that fizz unit writes for real libraries. Nothing of fizz takes
// part in the scores. docs/unit.md has the method.
package unit

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Library is some whole files of one of Debian's source packages.
type Library struct {
	Name, Package string
	// Folder is where the files are in the package.
	Folder string
	Files  []string
	// HeldOut says that fizz unit was not tuned on it.
	HeldOut bool
}

// Libraries has a parser, strings, arithmetic, two sets of containers, and checksums.
var Libraries = []Library{
	{Name: "cJSON", Package: "cjson", Files: []string{"cJSON.c"}},
	{Name: "sds", Package: "hiredis", Files: []string{"sds.c"}},
	{Name: "libfixmath", Package: "libfixmath", Folder: "libfixmath", Files: []string{"fix16.c", "fix16_sqrt.c", "fix16_str.c"}},
	{Name: "kazlib", Package: "libkaz", Files: []string{"list.c", "hash.c"}},
	{Name: "wayland", Package: "wayland", Folder: "src", Files: []string{"wayland-util.c"}, HeldOut: true},
	{Name: "zlib", Package: "zlib", Files: []string{"adler32.c", "crc32.c"}, HeldOut: true},
}

// command runs a program in a folder, and returns all that it prints.
func command(ctx context.Context, folder string, env []string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), env...)
	said, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s: %w\n%s", args[0], err, said)
	}
	return string(said), err
}

// Fetch returns the folder of a library's files, which it unpacks below cache if they are not there.
func (l Library) Fetch(ctx context.Context, cache string) (string, error) {
	home := filepath.Join(cache, l.Package)
	unpacked := func() []string {
		found, _ := filepath.Glob(filepath.Join(home, "*", "debian"))
		return found
	}
	if len(unpacked()) == 0 {
		apt, err := sourceLists(ctx, filepath.Join(cache, "apt"))
		if err != nil {
			return "", err
		}
		if err := os.MkdirAll(home, 0o777); err != nil {
			return "", err
		}
		if _, err := command(ctx, home, nil, append(apt, "source", l.Package)...); err != nil {
			return "", err
		}
	}
	if len(unpacked()) == 0 {
		return "", fmt.Errorf("apt-get source %s has unpacked nothing in %s", l.Package, home)
	}
	return filepath.Join(filepath.Dir(unpacked()[0]), l.Folder), nil
}

// sourceLists returns an apt-get that knows the sources of this machine's Debian. It keeps its lists
// in a folder, and leaves the machine's own alone.
func sourceLists(ctx context.Context, folder string) ([]string, error) {
	list := filepath.Join(folder, "sources.list")
	apt := []string{
		"apt-get", "-qq", "-o", "Dir::Etc::SourceList=" + list, "-o", "Dir::Etc::SourceParts=/dev/null",
		"-o", "Dir::State::Lists=" + filepath.Join(folder, "lists"), "-o", "Dir::Cache=" + folder,
	}
	if lists, _ := filepath.Glob(filepath.Join(folder, "lists", "*_Sources*")); len(lists) > 0 {
		return apt, nil
	}
	lines, err := command(ctx, "", nil, "apt-get", "indextargets", "--format", "deb-src $(REPO_URI) $(RELEASE) $(COMPONENT)",
		"Label: Debian", "Identifier: Packages")
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Join(folder, "lists", "partial"), 0o777); err != nil {
		return nil, err
	}
	if err := os.WriteFile(list, []byte(lines), 0o666); err != nil {
		return nil, err
	}
	_, err = command(ctx, "", nil, append(apt, "update")...)
	return apt, err
}
