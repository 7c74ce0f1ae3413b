package report

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"

	"fizz/server/results"
)

// These keep the summary within the 65,536 characters of a comment on GitHub.
const (
	summaryFindings  = 10 // new ones, and as many others
	summaryBlockers  = 5
	summaryChanges   = 10 // for each campaign
	summaryCampaigns = 10
	summaryText      = 200
	summaryCommand   = 1500
)

var backticks = regexp.MustCompile("`+")

func shorten(text string, most int) string {
	if len(text) <= most {
		return text
	}
	return strings.ToValidUTF8(text[:most], "") + "…"
}

// fence returns more backticks than any run of them in a text has, and at least so many.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

// span is for all text of the user's. As code it can be neither markup nor a mention of someone.
func span(text string) string {
	text = shorten(strings.Join(strings.Fields(visible(text)), " "), summaryText)
	if text == "" {
		return ""
	}
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return fence(text, 1) + text + fence(text, 1)
}

func (p phrase) markdown() (text string) {
	for _, piece := range p {
		if piece.Code || piece.Address != "" {
			text += span(piece.Text)
		} else {
			text += piece.Text
		}
	}
	return text
}

// Markdown returns a short summary, for a job's page or a comment on a pull request.
func (r *Report) Markdown() []byte {
	var b bytes.Buffer
	verdict, _ := r.verdict()
	fmt.Fprintf(&b, "## fizz on %s: %s\n\n", span(r.title()), verdict)
	campaigns := r.campaigns()
	for _, c := range campaigns[:min(len(campaigns), summaryCampaigns)] {
		fmt.Fprintf(&b, "- %s: %s in %s", span(c.Name), plural(c.Executions, "execution"), duration(c.Seconds))
		if c.Untested != "" {
			fmt.Fprintf(&b, "; it tested nothing: %s", span(c.Untested))
		}
		b.WriteString("\n")
	}
	writeRest(&b, len(campaigns)-summaryCampaigns)

	var failing, others []*finding
	for _, f := range r.findings {
		if f.Fails() {
			failing = append(failing, f)
		} else {
			others = append(others, f)
		}
	}
	r.summariseFindings(&b, "New findings", failing)
	r.summariseFindings(&b, "Known and other findings", others)
	for _, c := range campaigns[:min(len(campaigns), summaryCampaigns)] {
		summariseDiff(&b, c)
	}
	if r.HasSource() {
		r.summariseCoverage(&b)
		r.summariseBlockers(&b)
	}
	fmt.Fprintf(&b, "\n<!-- %s -->\n", results.Signature)
	return b.Bytes()
}

func writeRest(b *bytes.Buffer, rest int) {
	if rest > 0 {
		fmt.Fprintf(b, "- and %s more, which the page lists\n", comma(rest))
	}
}

func (r *Report) summariseFindings(b *bytes.Buffer, heading string, list []*finding) {
	if len(list) == 0 {
		return
	}
	fmt.Fprintf(b, "\n### %s\n\n", heading)
	for _, f := range list[:min(len(list), summaryFindings)] {
		fmt.Fprintf(b, "- %s", span(f.Label()))
		if place := r.linkToFrame(f.place); place.Text != "" {
			fmt.Fprintf(b, " at %s", span(place.Text))
		}
		fmt.Fprintf(b, " (%s)", f.standing())
		if f.ID != "" {
			fmt.Fprintf(b, ", id %s", span(f.ID))
		}
		for _, condition := range f.Conditions() {
			fmt.Fprintf(b, "; %s", span(condition))
		}
		command := shorten(strings.ReplaceAll(f.replay(), "\n", "\n  "), summaryCommand)
		fmt.Fprintf(b, "\n  %[1]ssh\n  %[2]s\n  %[1]s\n", fence(command, len("```")), command)
	}
	writeRest(b, len(list)-summaryFindings)
}

func summariseDiff(b *bytes.Buffer, c campaign) {
	if c.Diff == nil {
		return
	}
	fmt.Fprintf(b, "\n### Changed lines\n\n%s reached %s of the %s that have code in it.\n",
		span(c.Name), comma(c.Diff.Reached), comma(c.Diff.Lines))
	lines := c.Diff.Unreached
	if len(lines) > 0 {
		b.WriteString("No input reached these:\n\n")
	}
	for _, line := range lines[:min(len(lines), summaryChanges)] {
		fmt.Fprintf(b, "- %s\n", span(line.Location))
	}
	if len(lines) > summaryChanges {
		fmt.Fprintf(b, "- and %s more, which `summary.json` lists\n", comma(len(lines)-summaryChanges))
	}
}

func (r *Report) summariseCoverage(b *bytes.Buffer) {
	b.WriteString("\n### Coverage\n\n| | lines | branches | functions |\n| --- | ---: | ---: | ---: |\n")
	for _, total := range r.totals() {
		fmt.Fprintf(b, "| %s |", total.Name)
		for _, s := range []share{total.Lines, total.Branches, total.Functions} {
			fmt.Fprintf(b, " %s (%s) |", s.Percent(), s)
		}
		b.WriteString("\n")
	}
	if r.ledger.sketched {
		b.WriteString("\nOf a folder from the first release, only the lines and functions with a condition count.\n")
	}
}

func (r *Report) summariseBlockers(b *bytes.Buffer) {
	for i, blocker := range r.topBlockers(summaryBlockers) {
		if blocker.Guards == "" {
			return
		}
		if i == 0 {
			b.WriteString("\n### Missed branches that hide most code\n\n")
		}
		fmt.Fprintf(b, "%d. %s at %s was %s", i+1, blocker.Name.markdown(), span(blocker.Place.Text), blocker.Verdict)
		if blocker.Closest != "" {
			fmt.Fprintf(b, " (%s %s)", blocker.Nearness, span(blocker.Closest))
		}
		fmt.Fprintf(b, ". It guards %s. %s\n", blocker.Guards, blocker.Advice.markdown())
	}
}
