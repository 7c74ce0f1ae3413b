package report

import (
	"cmp"
	"fmt"

	"fizz/server/results"
	"fizz/server/results/output"
)

// siteDetails is what the page's script shows for a site when it is chosen.
type siteDetails struct {
	Line     int    `json:"line"`
	Lead     string `json:"lead,omitempty"`
	Text     string `json:"text"`
	Function string `json:"function,omitempty"`
	State    string `json:"state"`
	// Repeats says that another site tells the same.
	Repeats bool `json:"repeats,omitempty"`
	// Why is the number, from 1, of the reason that no run reached it.
	Why      int              `json:"why,omitempty"`
	Outcomes []outcomeDetails `json:"outcomes,omitempty"`
}

type outcomeDetails struct {
	Verdict string `json:"verdict"`
	Covered bool   `json:"covered,omitempty"`
	// Test and Input count from 1 in inputDetails.
	Test       int    `json:"test,omitempty"`
	Input      int    `json:"input,omitempty"`
	By         string `json:"by,omitempty"`
	Closest    string `json:"closest,omitempty"`
	Nearness   string `json:"nearness,omitempty"`
	Comparison string `json:"comparison,omitempty"`
	Tried      string `json:"tried,omitempty"`
	Guards     string `json:"guards,omitempty"`
	Advice     phrase `json:"advice,omitempty"`
}

// inputDetails has the inputs that outcomes name.
type inputDetails struct {
	Tests  []testDetails `json:"tests"`
	Inputs [][]value     `json:"inputs"`
}

type testDetails struct {
	Name   string  `json:"name"`
	Values []value `json:"values,omitempty"`
}

func (r *Report) explainSite(s *site) siteDetails {
	d := siteDetails{
		Line: s.line, Lead: s.lead(), Text: s.text(), Function: functionName(s.Function), State: s.state(), Repeats: s.isToldByOuter(),
	}
	for _, side := range []int{1, 0} {
		if s.Reached() && (side == 1 || s.Role != output.RoleError) {
			d.Outcomes = append(d.Outcomes, r.explainOutcome(s, side))
		}
	}
	return d
}

func (r *Report) explainOutcome(s *site, side int) outcomeDetails {
	o := s.Outcomes[side]
	d := outcomeDetails{Verdict: s.verdict(side), Covered: o.Covered, Test: o.Test}
	if !o.Covered {
		if s.lacksMatch() {
			inner := s.buffers.Outcomes[1]
			inner.Attempts, inner.Executions = inner.Attempts+o.Attempts, inner.Executions+o.Executions
			o = inner
		}
		d.Closest, d.Comparison = s.closest(side)
		if d.Closest != "" {
			d.Nearness = s.nearness(side, d.Closest, d.Comparison)
		}
		d.Tried, d.Guards = r.tried(&o), s.guards.String()
		if o.Input > 0 && len(o.Left) == 0 {
			d.Tried = "A run had this outcome, but a fresh process has not confirmed it."
		}
		if d.Guards != "" {
			d.Advice = r.advise(s, side)
		}
	}
	d.Input = o.Input
	if o.Input > 0 {
		d.By = visible(fmt.Sprintf("%s, after %s", cmp.Or(o.Analysis, "an import"), duration(float64(o.Seconds))))
	}
	return d
}

func (r *Report) explainInputs() (d inputDetails) {
	for i, t := range r.ledger.Tests {
		folder, path := r.ledger.testFolders[i], results.TestPath(t)
		test := testDetails{Name: visible(r.pathIn(folder, path))}
		// A test that is gone, as when the suite was minimised meanwhile, gives way to the first input.
		if in, err := folder.Input(path); err == nil {
			test.Values = values(&in)
		}
		d.Tests = append(d.Tests, test)
	}
	for i := range r.ledger.Inputs {
		d.Inputs = append(d.Inputs, values(&r.ledger.Inputs[i]))
	}
	return d
}

// blocker is a row of the missed branches to look at first.
type blocker struct {
	outcomeDetails
	Name     phrase
	Function string
	Place    link
	// Lines are those that it guards and no blocker above it does. Shared are its others, and
	// Perhaps those behind an uncertain way.
	Lines, Shared, Perhaps int
	InHarness              bool
	// Sketched says that it may guard lines which its ledger lacks.
	Sketched bool
}

func (r *Report) topBlockers(most int) (list []blocker) {
	for _, s := range r.blockers[:min(len(r.blockers), most)] {
		side, _ := s.missed()
		list = append(list, blocker{
			outcomeDetails: r.explainOutcome(s, side), Name: s.name(), Function: functionName(s.Function), Place: s.link(),
			Lines: s.guards.own.lines, Shared: s.guards.all.lines - s.guards.own.lines, Perhaps: s.guards.perhaps.lines,
			InHarness: s.source.part == harness, Sketched: isSketched(r.ledger.Functions[r.reach.Owner(s.step)]),
		})
	}
	return list
}
