package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"slices"

	"fizz/server/results"
	"fizz/server/results/output"
	"fizz/server/results/reach"
)

var (
	//go:embed page/page.html
	pageText string
	//go:embed page/style.css
	style string

	//go:embed page/common.js
	commonScript string
	//go:embed page/tables.js
	tablesScript string
	//go:embed page/search.js
	searchScript string
	//go:embed page/panel.js
	panelScript string
	//go:embed page/source.js
	sourceScript string
	//go:embed page/router.js
	routerScript string

	script = commonScript + tablesScript + searchScript + panelScript + sourceScript + routerScript
)

// The page lists this many missed branches, and folds away all but the first few.
const (
	maxBlockers   = 100
	firstBlockers = 10
)

type page struct {
	Title, Verdict, Signature string
	Failed                    bool
	HasSource, Sketched       bool
	// Totals begins with the library.
	Totals    []partCoverage
	Findings  []shownFinding
	Campaigns []campaign

	Blockers, MoreBlockers []blocker
	BlockerCount           int

	Index index
	// Packed has what the script unpacks only when it is asked for, by the ID of its element.
	Packed map[string]template.HTML

	Policy string
	Style  template.CSS
	Script template.JS
}

// campaign is the search of one folder.
type campaign struct {
	*output.Summary
	Name, Ending string
	Chart        *chart
	Analyses     []analysis
}

// index is what the tables and the search need.
type index struct {
	Parts     []string        `json:"parts"`
	Files     []fileEntry     `json:"files"`
	Functions []functionEntry `json:"functions"`
}

type fileEntry struct {
	Name      string `json:"name"`
	Part      part   `json:"part"`
	Lines     [2]int `json:"lines"`
	Functions [2]int `json:"functions"`
	Branches  [2]int `json:"branches"`
	// States has those that its sites are in.
	States []string `json:"states"`
}

type functionEntry struct {
	Name     string `json:"name"`
	File     int    `json:"file"`
	Line     int    `json:"line"`
	Lines    [2]int `json:"lines"`
	Branches [2]int `json:"branches"`
	// Why is set if it was not seen to run. It then leads to Hidden lines that were not either, with its own.
	Why    phrase `json:"why,omitempty"`
	Hidden int    `json:"hidden,omitempty"`
	// Unknown says that it may have been entered.
	Unknown bool `json:"unknown,omitempty"`
}

var endings = map[string]string{
	output.Running:        "still running, or killed",
	output.StopTime:       "ran out of time",
	output.StopExecutions: "ran out of executions",
	output.StopCovered:    "covered every branch",
	output.StopError:      "stopped at reach_error",
	output.StopFinding:    "stopped at a finding",
	output.StopDepleted:   "had nothing left to try",
}

func (s share) pair() [2]int { return [2]int{s.Covered, s.Total} }

func (r *Report) index() index {
	x := index{Parts: partNames[:], Files: []fileEntry{}, Functions: []functionEntry{}}
	for _, s := range r.sources {
		c := s.coverage()
		file := fileEntry{s.name, s.part, c.Lines.pair(), c.Functions.pair(), c.Branches.pair(), []string{}}
		for _, t := range s.sites {
			if !slices.Contains(file.States, t.state()) {
				file.States = append(file.States, t.state())
			}
		}
		x.Files = append(x.Files, file)
	}
	for _, f := range r.functions {
		if f.source.name == "" {
			continue
		}
		c := f.coverage()
		entry := functionEntry{
			Name: f.name, File: f.source.number, Line: f.first, Lines: c.Lines.pair(), Branches: c.Branches.pair(),
			Unknown: f.state == reach.Unknown,
		}
		if f.state == reach.Never {
			entry.Why, entry.Hidden = r.reasonFor(f.entry), max(r.hiddenBehind(f.entry, true).lines, c.Lines.Total-c.Lines.Covered)
		}
		x.Functions = append(x.Functions, entry)
	}
	return x
}

func (r *Report) campaigns() (list []campaign) {
	for _, f := range r.folders {
		s := f.Summary
		var sites []output.LedgerSite
		if f.Ledger != nil {
			sites = f.Ledger.Sites
		}
		list = append(list, campaign{
			Summary: s, Name: targetName(f), Ending: cmp.Or(endings[s.StopReason], s.StopReason),
			Chart: draw(s, progress(s, sites), s.Coverage.Branches), Analyses: analyses(s),
		})
	}
	return list
}

// pack turns a value into compressed JSON in Base64, which has no character that means anything in HTML.
func pack(value any) (template.HTML, error) {
	var b bytes.Buffer
	packer := gzip.NewWriter(&b)
	if err := json.NewEncoder(packer).Encode(value); err != nil {
		return "", err
	}
	err := packer.Close()
	return template.HTML(base64.StdEncoding.EncodeToString(b.Bytes())), err
}

func (r *Report) packAll() (packed map[string]template.HTML, err error) {
	packed = map[string]template.HTML{}
	for _, s := range r.sources {
		if packed[fmt.Sprint("file-", s.number)], err = pack(r.list(s)); err != nil {
			return nil, err
		}
	}
	packed["inputs"], err = pack(r.explainInputs())
	return packed, err
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// HTML returns the page.
func (r *Report) HTML() (text []byte, err error) {
	p := page{
		Title: r.title(), Signature: results.Signature, HasSource: r.HasSource(), Sketched: r.ledger.sketched,
		Totals: r.totals(), Campaigns: r.campaigns(), BlockerCount: len(r.blockers), Index: r.index(),
		Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s",
			hash(style), hash(script)),
	}
	p.Verdict, p.Failed = r.verdict()
	for _, f := range r.findings {
		p.Findings = append(p.Findings, r.show(f))
	}
	blockers := r.topBlockers(maxBlockers)
	fold := min(len(blockers), firstBlockers)
	p.Blockers, p.MoreBlockers = blockers[:fold], blockers[fold:]
	if p.Packed, err = r.packAll(); err != nil {
		return nil, err
	}

	t, err := template.New("page").Funcs(template.FuncMap{
		"visible": visible, "duration": duration, "plural": plural[int], "comma": comma[int], "comma64": comma[uint64],
	}).Parse(pageText)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = t.Execute(&b, p)
	return b.Bytes(), err
}
