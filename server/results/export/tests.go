package export

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"fizz/server/results"
	"fizz/server/results/output"
)

// maxBytes bounds the inputs in one C file, so that a compiler can still handle the file.
const maxBytes = 64 << 20

type test struct {
	output.LedgerInput
	name string
	// mayHang is set if the input ran into a limit during the campaign. mustNotAbort is set if the
	// input reproduces a finding that ends in abort, so that an abort fails the test.
	mayHang, mustNotAbort bool
	// earlier is set if this is not a test, but an input that must run before the next test.
	earlier bool
}

// changed adds a remedy to the error if a file has disappeared since it was listed.
func changed(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w; if the campaign was just ending, try again", err)
	}
	return err
}

// suiteOf lists the tests. Without a Test-Comp suite they are the minimised inputs, if a ledger knows
// them all, and otherwise the whole corpus.
func suiteOf(f *results.Folder) ([]string, error) {
	if f.Has(results.Metadata) && !f.Source().Untyped() {
		return f.List(output.SuiteFolder)
	}
	var names []string
	if f.Ledger != nil && f.Summary.Finished() {
		for _, t := range f.Ledger.Tests {
			t.File = ""
			names = append(names, results.TestPath(t))
		}
	}
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !f.Has(name) }) {
		return f.List(output.CorpusFolder)
	}
	return names, nil
}

func needsFailure(f output.Finding) bool { return len(f.FailedAllocations) > 0 }

// collect reads the suite and then the findings' reproducers.
func collect(f *results.Folder) (tests []test, ofSuite, findings int, err error) {
	names, err := suiteOf(f)
	if err != nil {
		return nil, 0, 0, err
	}
	clean := map[string]bool{}
	if f.Ledger != nil {
		for _, t := range f.Ledger.Tests {
			clean[results.TestPath(t)] = !t.Unclean
		}
	}
	for _, name := range names {
		tests = append(tests, test{name: name, mayHang: !clean[name]})
	}
	for _, found := range f.Summary.Findings {
		name := f.Reproducer(&found)
		if !f.Has(name) || needsFailure(found) { // the user may have deleted it
			continue
		}
		for _, earlier := range found.EarlierIn(path.Dir(found.Input)) {
			tests = append(tests, test{name: earlier, earlier: true})
		}
		aborts := found.Kind == output.KindError || found.Kind == output.KindAbort
		tests = append(tests, test{name: name, mustNotAbort: aborts && !found.Stale})
		findings++
	}
	size := 0
	for i := range tests {
		t := &tests[i]
		if t.LedgerInput, err = f.Input(t.name); err != nil {
			return nil, 0, 0, changed(err)
		}
		size += t.Size
		if size > maxBytes {
			return nil, 0, 0, fmt.Errorf("the inputs of %s are more than %d MiB, too much for one C file; "+
				"run them with fizz replay", f.Path, maxBytes>>20)
		}
	}
	if len(tests) == 0 {
		return nil, 0, 0, fmt.Errorf("%s has no test to export; let the campaign run longer", f.Path)
	}
	return tests, len(names), findings, nil
}
