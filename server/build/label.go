package build

import (
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"fizz/server/abi"
	"fizz/server/files"
)

const labelSection = ".fizz.program"

// label tells which source a target was built from, for the suite's metadata.
type label struct {
	File   string   `json:"file"`
	SHA256 string   `json:"sha256"`
	Flags  []string `json:"flags,omitempty"`
	Stubs  []Stub   `json:"stubs,omitempty"`
}

// writeLabel writes an assembler file that puts the source's label into labelSection.
func writeLabel(path, source string, flags []string, stubs []Stub) error {
	hash, err := files.Hash(source)
	if err != nil {
		return err
	}
	data, err := json.Marshal(label{source, hash, flags, stubs})
	if err != nil {
		return err
	}
	// Without the note, the linker would make the stack executable.
	assembly := fmt.Appendf(nil, ".section .note.GNU-stack,\"\",@progbits\n"+
		".section %s,\"\",@progbits\n", labelSection)
	for _, c := range data {
		assembly = fmt.Appendf(assembly, ".byte %d\n", c)
	}
	return os.WriteFile(path, assembly, 0o666)
}

// Program returns the name and the hash of the first source that a target was built from. For a
// target from fizz-cc, which has no first source, they are those of the target.
func Program(target string) (file, sha256 string, err error) {
	l, err := readLabel(target)
	if err != nil {
		return "", "", fmt.Errorf("%s is not a target that fizz built: %w; make one with fizz build",
			target, err)
	}
	return l.File, l.SHA256, nil
}

// Flags returns the flags that fizz build gave clang for the user. A target from fizz-cc has none.
func Flags(target string) []string {
	l, _ := readLabel(target) // a label that cannot be read has none
	return l.Flags
}

func readLabel(target string) (l label, err error) {
	f, err := elf.Open(target)
	if err != nil {
		return l, err
	}
	defer f.Close()
	section := f.Section(labelSection)
	if section == nil {
		if f.Section(abi.VersionSection) == nil {
			return l, errors.New("it lacks fizz's runtime")
		}
		hash, err := files.Hash(target)
		return label{File: target, SHA256: hash}, err
	}
	err = json.NewDecoder(section.Open()).Decode(&l)
	return l, err
}
