// Package results reads an output folder for those who present it. It takes no lock and needs
// neither the target nor its sources.
package results

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/suite"
	"fizz/server/target/trace"
)

// Metadata is the path of the suite's description.
const Metadata = output.SuiteFolder + "/" + output.MetadataFile

// Folder is an output folder. No name in its files, and no link, leads out of it.
type Folder struct {
	Path    string
	Summary *output.Summary
	// Ledger is nil if the folder has none that can be read. LedgerError is set if it has another.
	Ledger      *output.Ledger
	LedgerError error

	root *os.Root
}

// Open reads a folder's summary and ledger.
func Open(dir string) (*Folder, error) {
	summary, err := output.ReadSummary(dir)
	_, unmarked := os.Stat(filepath.Join(dir, output.MarkerFile))
	if errors.Is(err, fs.ErrNotExist) && unmarked == nil {
		summary, err = &output.Summary{StopReason: output.Running}, nil // it has not had its first second
	}
	if err == nil {
		err = summary.CatchUp(dir)
	}
	if err != nil {
		return nil, err
	}
	f := &Folder{Path: dir, Summary: summary}
	f.Ledger, f.LedgerError = output.ReadLedger(dir)
	f.root, err = os.OpenRoot(dir)
	return f, err
}

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// Read returns at most limit bytes of a file, and the file's size.
func (f *Folder) Read(name string, limit int64) (data []byte, size int64, err error) {
	info, err := f.root.Stat(name)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%q in %s is not a plain file", name, f.Path)
	}
	file, err := f.root.Open(name)
	if err != nil {
		return nil, 0, err
	}
	defer file.Close()
	data, err = io.ReadAll(io.LimitReader(file, limit))
	return data, info.Size(), err
}

// Has reports whether a file exists.
func (f *Folder) Has(name string) bool {
	_, err := f.root.Stat(name)
	return err == nil
}

// List returns the sorted paths of the suite's tests or of the corpus's inputs.
func (f *Folder) List(folder string) (names []string, err error) {
	entries, err := fs.ReadDir(f.root.FS(), folder)
	for _, e := range entries {
		name := path.Join(folder, e.Name())
		if e.Type().IsRegular() && name != Metadata && (folder != output.SuiteFolder || strings.HasSuffix(name, ".xml")) {
			names = append(names, name)
		}
	}
	return names, err
}

// Source says how the target takes its input. Folders that do not say are of nondet programs.
func (f *Folder) Source() trace.Source {
	name := f.Summary.Input
	if f.Ledger != nil {
		name = cmp.Or(name, f.Ledger.Input)
	}
	for _, s := range []trace.Source{trace.Harness, trace.Stdin, trace.File, trace.Args} {
		if s.String() == name {
			return s
		}
	}
	return trace.Nondet
}

// TestPath is where a test of the ledger is.
func TestPath(t output.LedgerTest) string {
	if t.File != "" {
		return path.Join(output.SuiteFolder, t.File)
	}
	return path.Join(output.CorpusFolder, t.Input)
}

// Reproducer is where a finding's input is, with types if it has any.
func (f *Folder) Reproducer(finding *output.Finding) string {
	xml := path.Join(path.Dir(finding.Input), output.TestFile)
	if f.Has(xml) {
		return xml
	}
	return finding.Input
}

// Input reads an XML test or a file of plain bytes.
func (f *Folder) Input(name string) (in output.LedgerInput, err error) {
	data, size, err := f.Read(name, suite.MaxTestSize)
	if err != nil {
		return in, err
	}
	if size > suite.MaxTestSize {
		return in, fmt.Errorf("%q in %s is larger than %d MiB", name, f.Path, suite.MaxTestSize>>20)
	}
	if !strings.HasSuffix(name, ".xml") {
		return output.LedgerInput{Size: len(data), Bytes: data}, nil
	}
	literals, err := suite.Parse(data)
	if err != nil {
		return in, fmt.Errorf("cannot read %q in %s: %w", name, f.Path, err)
	}
	in.Types = slices.Grow([]byte{}, len(literals))
	for _, l := range literals {
		t := cmp.Or(l.Claimed, trace.Int64)
		in.Bytes, in.Types = l.Append(in.Bytes, t), append(in.Types, byte(t))
	}
	in.Size = len(in.Bytes)
	return in, nil
}
