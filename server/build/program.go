package build

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/json"
	"fmt"
	"os"
)

const labelSection = ".fizz.program"

// label tells which source a target was built from, for the suite's metadata.
type label struct {
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
}

// writeLabel writes an assembler file that puts the source's label into labelSection.
func writeLabel(path, source string) error {
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	data, err := json.Marshal(label{source, fmt.Sprintf("%x", sha256.Sum256(text))})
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

// Program returns the name and the hash of the first source that a target was built from.
func Program(target string) (file, sha256 string, err error) {
	l, err := readLabel(target)
	if err != nil {
		return "", "", fmt.Errorf("%s is not a target that fizz built: %w; make one with fizz build",
			target, err)
	}
	return l.File, l.SHA256, nil
}

func readLabel(target string) (l label, err error) {
	f, err := elf.Open(target)
	if err != nil {
		return l, err
	}
	defer f.Close()
	section := f.Section(labelSection)
	if section == nil {
		return l, fmt.Errorf("it has no section %s", labelSection)
	}
	err = json.NewDecoder(section.Open()).Decode(&l)
	return l, err
}
