// Package report presents an output folder as one HTML page, and as an lcov tracefile.
package report

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"path/filepath"

	"github.com/dustin/go-humanize"

	"fizz/server/results"
	"fizz/server/results/output"
)

var (
	//go:embed page.html
	pageText string
	//go:embed style.css
	style string
	//go:embed script.js
	script string
)

// Report is a folder with its sites placed in their sources.
type Report struct {
	folder  *results.Folder
	sources []*source
	sites   []*site
}

// New prepares the report of a folder.
func New(f *results.Folder) *Report {
	r := &Report{folder: f}
	if f.Ledger != nil {
		r.sources, r.sites = place(f.Ledger)
		name(r.sources)
	}
	return r
}

type page struct {
	*output.Summary
	Title, Ending, Signature string
	// Coverage agrees with the marks, though the ledger may be older than the summary.
	Coverage    output.Coverage
	Misses      []miss
	MissCount   int
	Chart       *chart
	Analyses    []analysis
	AllFindings []finding
	Files       []file
	Details     *details

	Policy string
	Style  template.CSS
	Script template.JS
}

type file struct {
	output.Coverage
	Name, Note string
	Listing    template.HTML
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

func coverageOf(sites []*site) (c output.Coverage) {
	for _, s := range sites {
		for i := range s.Outcomes {
			c.Add(s.Branches, s.Role == output.RoleCondition, s.Outcomes[i].Covered)
		}
	}
	return c
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// HTML returns the page.
func (r *Report) HTML() ([]byte, error) {
	s := r.folder.Summary
	p := page{
		Summary: s, Title: filepath.Base(cmp.Or(s.Target, r.folder.Path)), Ending: cmp.Or(endings[s.StopReason], s.StopReason),
		Signature: results.Signature, Coverage: s.Coverage, Analyses: analyses(s), AllFindings: findings(r.folder, r.sources),
		Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; base-uri 'none'; form-action 'none'; style-src %s; script-src %s",
			hash(style), hash(script)),
	}
	if len(r.sources) > 0 {
		p.Title, p.Coverage, p.Details = r.sources[0].name, coverageOf(r.sites), explain(r.folder, r.sources)
		p.Misses, p.MissCount = misses(r.sites, s.Strategy)
	}
	size := 0
	for _, source := range r.sources {
		size += len(source.Code.Text)
		p.Files = append(p.Files, file{coverageOf(source.sites), source.name, source.Note, source.listing(size <= maxColoured)})
	}
	p.Chart = draw(s, progress(s, r.sites), p.Coverage.Branches)

	t, err := template.New("page").Funcs(template.FuncMap{
		"visible": visible, "percent": percent, "duration": duration, "plural": plural[int],
		"comma": func(n uint64) string { return humanize.Comma(int64(n)) },
	}).Parse(pageText)
	if err != nil {
		return nil, err
	}
	var b bytes.Buffer
	err = t.Execute(&b, p)
	return b.Bytes(), err
}
