package output

import (
	"fmt"
	"os"
	"path/filepath"
)

// AddFinding writes the folder f.Name, which must be new, and sets f.Input.
// xml is the input as a Test-Comp test, or nil.
func (d *Dir) AddFinding(f *Finding, input, xml, stderr []byte) error {
	if !filepath.IsLocal(f.Name) || filepath.Base(f.Name) != f.Name {
		return fmt.Errorf("the finding's name %q is not a file name", f.Name)
	}
	parent := bugsFolder
	switch f.Kind {
	case "hang":
		parent = hangsFolder
	case "memory":
		parent = memoryFolder
	}
	folder := filepath.Join(parent, f.Name)
	f.Input = filepath.Join(folder, "input")
	description, err := encode(f)
	if err != nil {
		return err
	}
	files := map[string][]byte{"input": input, "stderr": stderr, "finding.json": description}
	if xml != nil {
		files["test.xml"] = xml
	}
	d.found.Store(true)
	return d.publish(folder, func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		for name, data := range files {
			if err := os.WriteFile(filepath.Join(temp, name), data, 0o666); err != nil {
				return err
			}
		}
		return os.MkdirAll(d.join(parent), 0o777)
	})
}
