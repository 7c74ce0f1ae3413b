package build

import (
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"fizz/server/build/files"
	"fizz/server/target/abi"
)

const labelSection = ".fizz.program"

// label tells which source a target was built from, for the suite's metadata.
type label struct {
	File   string   `json:"file"`
	SHA256 string   `json:"sha256"`
	Flags  []string `json:"flags,omitempty"`
	Stubs  []Stub   `json:"stubs,omitempty"`
	Task   bool     `json:"task,omitempty"`
}

// haltingUBSan makes UBSan stop at its first report also when the target runs alone. A flag for that
// would have it ignore suppressions.
const haltingUBSan = `.text
.globl __ubsan_default_options
__ubsan_default_options: movl $1f, %eax; ret
.section .rodata
1: .asciz "halt_on_error=1"
`

// writeLabel writes an assembler file that puts the first source's label into labelSection.
func (b *builder) writeLabel(path string) error {
	hash, err := files.Hash(b.sources[0])
	if err != nil {
		return err
	}
	data, err := json.Marshal(label{b.sources[0], hash, b.flags, b.stubs, b.givenAsTask})
	if err != nil {
		return err
	}
	// Without the note, the linker would make the stack executable.
	assembly := fmt.Appendf(nil, ".section .note.GNU-stack,\"\",@progbits\n"+
		".section %s,\"\",@progbits\n", labelSection)
	for _, c := range data {
		assembly = fmt.Appendf(assembly, ".byte %d\n", c)
	}
	if b.haltsUBSan {
		assembly = append(assembly, haltingUBSan...)
	}
	return os.WriteFile(path, assembly, 0o666)
}

// Program returns the name and the hash of the first source that a target was built from. For a
// target from fizz-cc, which has no first source, they are those of the target.
func Program(target string) (file, sha256 string, err error) {
	l, err := readLabel(target)
	if err == nil && l.SHA256 == "" {
		l.SHA256, err = files.Hash(target)
	}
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

// IsTask reports whether a target was built with Options.Task.
func IsTask(target string) bool {
	l, _ := readLabel(target) // a label that cannot be read says no
	return l.Task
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
		return label{File: target}, nil
	}
	err = json.NewDecoder(section.Open()).Decode(&l)
	return l, err
}
