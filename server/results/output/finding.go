package output

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

func (f *Finding) parent() string {
	switch f.Kind {
	case KindHang:
		return HangsFolder
	case KindMemory:
		return MemoryFolder
	case KindExit:
		return ExitsFolder
	default:
		return BugsFolder
	}
}

func (f *Finding) folder() string { return filepath.Join(f.parent(), f.Name) }

// Reproducer is the absolute path that a finding's input has, or will have.
func (d *Dir) Reproducer(f *Finding) string { return filepath.Join(d.absolute, f.folder(), InputFile) }

// ReadReproducer returns the inputs that run before a finding's own, and then that one.
func (d *Dir) ReadReproducer(f *Finding) (inputs [][]byte, err error) {
	for _, path := range append(f.EarlierIn(filepath.Dir(d.Reproducer(f))), d.Reproducer(f)) {
		input, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

// EarlierIn returns the paths that Earlier has in the finding's folder, wherever that is now.
func (f *Finding) EarlierIn(folder string) (paths []string) {
	for _, path := range f.Earlier {
		paths = append(paths, filepath.Join(folder, filepath.Base(path)))
	}
	return paths
}

type file struct {
	name string
	data []byte
}

// findingFiles sets f.Input and f.Earlier. The description comes last.
func findingFiles(f *Finding, input, xml, stderr []byte, earlier [][]byte) ([]file, error) {
	if !filepath.IsLocal(f.Name) || filepath.Base(f.Name) != f.Name {
		return nil, fmt.Errorf("the finding's name %q is not a file name", f.Name)
	}
	f.Input = filepath.Join(f.folder(), InputFile)
	files := []file{{InputFile, input}, {StderrFile, stderr}}
	f.Earlier = nil
	for i, data := range earlier {
		name := fmt.Sprintf(EarlierFile, i+1)
		files, f.Earlier = append(files, file{name, data}), append(f.Earlier, filepath.Join(f.folder(), name))
	}
	if xml != nil {
		files = append(files, file{TestFile, xml})
	}
	description, err := encode(f)
	return append(files, file{DescriptionFile, description}), err
}

// AddFinding writes the folder f.Name, which must be new, and sets f.Input and f.Earlier.
// xml is the input as a Test-Comp test, or nil. earlier are the inputs that must run before it.
func (d *Dir) AddFinding(f *Finding, input, xml, stderr []byte, earlier ...[]byte) error {
	files, err := findingFiles(f, input, xml, stderr, earlier)
	if err != nil {
		return err
	}
	d.found.Store(true)
	return d.publish(f.folder(), func(temp string) error {
		if err := os.Mkdir(temp, 0o777); err != nil {
			return err
		}
		for _, file := range files {
			if err := os.WriteFile(filepath.Join(temp, file.name), file.data, 0o666); err != nil {
				return err
			}
		}
		return os.MkdirAll(d.join(f.parent()), 0o777)
	})
}

// ReplaceFinding is AddFinding for a folder that exists. Each file shows the bug at every moment.
func (d *Dir) ReplaceFinding(f *Finding, input, xml, stderr []byte, earlier ...[]byte) error {
	files, err := findingFiles(f, input, xml, stderr, earlier)
	if _, gone := os.Stat(d.join(f.folder())); err == nil && gone != nil {
		return d.AddFinding(f, input, xml, stderr, earlier...)
	}
	for i := 0; i < len(files) && err == nil; i++ {
		err = d.write(filepath.Join(f.folder(), files[i].name), files[i].data, 0o666)
	}
	// The reproducer that this one replaces may have been a longer sequence.
	for i := len(earlier) + 1; err == nil; i++ {
		if os.Remove(d.join(filepath.Join(f.folder(), fmt.Sprintf(EarlierFile, i)))) != nil {
			break
		}
	}
	return err
}

// Describe replaces a finding's description alone.
func (d *Dir) Describe(f *Finding) error {
	description, err := encode(f)
	if err != nil {
		return err
	}
	return d.write(filepath.Join(f.folder(), DescriptionFile), description, 0o666)
}

// ReadFindings returns the findings in a summary.json or a finding.json, or anywhere under a folder.
func ReadFindings(path string) (findings []Finding, err error) {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		var f Finding
		var s Summary
		if err := readJSON(path, &f, &s); err != nil || f.Name != "" {
			return []Finding{f}, err
		}
		if s.Format == 0 {
			return nil, errors.New(path + " is neither a summary.json nor a finding.json")
		}
		return s.All(), nil
	}
	// The slash follows a link to a folder.
	err = filepath.WalkDir(path+"/", func(path string, e fs.DirEntry, err error) error {
		if err == nil && e.Name() == tempFolder {
			return fs.SkipDir
		}
		if err == nil && e.Name() == DescriptionFile {
			findings = append(findings, Finding{})
			err = readJSON(path, &findings[len(findings)-1])
		}
		return err
	})
	return findings, err
}
