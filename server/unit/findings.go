package unit

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"fizz/server/unit/explore"
	"fizz/server/unit/testfile"
)

// complaint matches the line in which a sanitizer or an assert says what is wrong.
var complaint = regexp.MustCompile(`runtime error: (.*)|ERROR: AddressSanitizer: ([\w-]+(?: double-free| free)?)|(Assertion .* failed)`)

// reproduce keeps one finding for each line and kind of fault, if its reproducer fails without fizz.
func (f *file) reproduce(checks verifier, functions []*function) error {
	findings := f.distinctFindings(functions)
	for _, each := range findings {
		f.faults.Add(testfile.NewReproducer(f.plan, each.Test, each.Harm))
	}
	if len(findings) == 0 {
		return nil
	}
	cases := slices.Clone(f.faults.Cases)
	program, err := checks.build(&f.faults, checks.sanitized())
	if err != nil {
		return err
	}
	for i, each := range findings {
		if !slices.Contains(f.faults.Cases, cases[i]) {
			continue
		}
		said := checks.run(program, cases[i].Name)
		if !strings.Contains(said, testfile.FailedMark+cases[i].Name+"\n") {
			f.faults.Cases = slices.DeleteFunc(f.faults.Cases, func(c *testfile.Case) bool { return c == cases[i] })
			continue
		}
		found := Finding{Function: each.Test.Function.Name, Test: cases[i].Name, Message: each.Harm.String()}
		found.Place = fmt.Sprintf("%s:%d", f.shortPath(each.Place.Path), each.Place.Line)
		if match := complaint.FindStringSubmatch(said); match != nil {
			found.Message = pointer.ReplaceAllString(cmp.Or(match[1:]...), "...")
		}
		cases[i].Comment = found.Place + ": " + found.Message
		f.report.Findings = append(f.report.Findings, found)
	}
	return nil
}

// pointer matches an address, which differs between runs.
var pointer = regexp.MustCompile(`0x[0-9a-f]{6,}`)

// distinctFindings prefers a fault's own function to its callers, and then the simpler test.
func (f *file) distinctFindings(functions []*function) (findings []explore.Finding) {
	for _, each := range functions {
		for _, found := range each.findings {
			if !each.asCaller || slices.Contains(f.Functions, found.Place.Function) {
				findings = append(findings, found)
			}
		}
	}
	byPlace := func(a, b explore.Finding) int {
		return cmp.Or(cmp.Compare(a.Place.Path, b.Place.Path), a.Place.Line-b.Place.Line, cmp.Compare(a.Harm, b.Harm))
	}
	distance := func(found explore.Finding) int {
		if found.Test.Function.Name == found.Place.Function {
			return 0
		}
		return found.Test.Cost()
	}
	slices.SortStableFunc(findings, func(a, b explore.Finding) int { return cmp.Or(byPlace(a, b), distance(a)-distance(b)) })
	return slices.CompactFunc(findings, func(a, b explore.Finding) bool { return byPlace(a, b) == 0 })
}

// shortPath spells the source as the user did, and a header from the current folder if it is in there.
func (f *file) shortPath(path string) string {
	if path == absolute(f.report.Path) {
		return f.report.Path
	}
	if relative, err := filepath.Rel(absolute("."), path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return filepath.Base(path)
}
