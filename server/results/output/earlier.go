package output

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Earlier is what a folder holds when a campaign starts. It is empty for a new folder.
type Earlier struct {
	// Summary is zero if there is none. After a kill it may lack the last results, which the
	// other fields have.
	Summary Summary
	// Findings are in the order in which they were found.
	Findings []Finding
	// Inputs and Tests are the paths of the corpus's and the suite's files.
	Inputs, Tests []string
	// Damage holds an error for each description that could not be read.
	Damage []error
}

// Inherit reads what the folder holds, so that new results join it. No other method may run meanwhile.
func (d *Dir) Inherit() (*Earlier, error) {
	e := new(Earlier)
	if s, err := ReadSummary(d.path); err == nil {
		e.Summary = *s
	} else if !errors.Is(err, fs.ErrNotExist) {
		e.Damage = append(e.Damage, err)
	}
	if err := cmp.Or(d.inheritCorpus(e), d.inheritTests(e), d.inheritFindings(e)); err != nil {
		return nil, fmt.Errorf("cannot read the earlier results: %w; check their permissions", err)
	}
	return e, nil
}

// list returns the names of a folder's folders, or else of its files. One that the user deleted has none.
func (d *Dir) list(folder string, folders bool) (names []string, err error) {
	entries, err := os.ReadDir(d.join(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() == folders && !strings.HasPrefix(entry.Name(), ".") && d.isResult(filepath.Join(folder, entry.Name())) {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (d *Dir) inheritCorpus(e *Earlier) error {
	names, err := d.list(CorpusFolder, false)
	for _, name := range names {
		d.corpus[name] = true
		e.Inputs = append(e.Inputs, d.join(filepath.Join(CorpusFolder, name)))
	}
	return err
}

func (d *Dir) inheritTests(e *Earlier) error {
	names, err := d.list(SuiteFolder, false)
	d.tests, d.inherited = nil, map[string][]string{}
	for _, name := range names {
		number := testNumber(name)
		if number == 0 {
			continue
		}
		path := d.join(filepath.Join(SuiteFolder, name))
		xml, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		hash := InputName(xml)
		d.inherited[hash], d.lastTest = append(d.inherited[hash], name), max(d.lastTest, number)
		e.Tests = append(e.Tests, path)
	}
	return err
}

func (d *Dir) inheritFindings(e *Earlier) error {
	for _, in := range []struct{ parent, kind string }{{BugsFolder, KindSignal}, {HangsFolder, KindHang}, {MemoryFolder, KindMemory}, {ExitsFolder, KindExit}} {
		names, err := d.list(in.parent, true)
		if err != nil {
			return err
		}
		for _, name := range names {
			var f Finding
			if err := readJSON(d.join(filepath.Join(in.parent, name, DescriptionFile)), &f); err != nil {
				e.Damage = append(e.Damage, err)
			}
			if f.Kind == "" || f.parent() != in.parent {
				f = Finding{Kind: in.kind}
			}
			f.Name, f.Input = name, filepath.Join(in.parent, name, InputFile)
			e.Findings = append(e.Findings, f)
		}
	}
	slices.SortStableFunc(e.Findings, func(a, b Finding) int { return cmp.Compare(a.Seconds, b.Seconds) })
	return nil
}

// CatchUp gives an unfinished summary the findings that the folder has now, since it may be a second
// older than they are. It changes no file.
func (s *Summary) CatchUp(dir string) error {
	if s.Finished() {
		return nil
	}
	var e Earlier
	j, err := readJournal(dir)
	if err == nil {
		err = (&Dir{path: dir, journal: j}).inheritFindings(&e)
	}
	if err != nil {
		return fmt.Errorf("cannot read the findings: %w; check their permissions", err)
	}
	s.Findings, s.Hangs, s.MemoryOverruns, s.Exits = nil, nil, nil, nil
	for _, f := range e.Findings {
		s.Add(f)
		s.ErrorReached = s.ErrorReached || f.Kind == KindError && !f.Stale && !f.Unrepeated
	}
	return nil
}
