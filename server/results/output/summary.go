// Package output owns the output folder: every path in it, and the format of every file.
package output

import "slices"

// Format is the version of the output folder's layout.
const Format = 1

// The stop reasons of a campaign that has not finished its results.
const (
	Running = "running" // or killed
	Failed  = "failed"
)

// The stop reasons of one that has.
const (
	StopTime        = "time"
	StopExecutions  = "executions"
	StopCovered     = "covered"
	StopError       = "error_reached"
	StopFinding     = "finding"
	StopDepleted    = "depleted"
	StopInterrupted = "interrupted"
)

// Summary is the content of summary.json.
type Summary struct {
	Format     int     `json:"format"`
	Executions uint64  `json:"executions"`
	Seconds    float64 `json:"seconds"`
	StopReason string  `json:"stop_reason"`
	// Target is an absolute path, and Args are the arguments that it was given.
	Target string   `json:"target"`
	Args   []string `json:"args,omitempty"`
	// Cwd is the absolute path of --cwd, if that was given.
	Cwd string `json:"cwd,omitempty"`
	// InputName is the value of --input-name, if that was given.
	InputName    string `json:"input_name,omitempty"`
	Executor     string `json:"executor"`
	Strategy     string `json:"strategy"`
	Seed         uint64 `json:"seed"`
	Jobs         int    `json:"jobs"`
	Tests        int    `json:"tests"`
	ErrorReached bool   `json:"error_reached"`
	// Findings, Hangs and MemoryOverruns are never null in the file.
	Findings       []Finding `json:"findings"`
	Hangs          []Finding `json:"hangs"`
	MemoryOverruns []Finding `json:"memory_overruns"`
	// Exits are kept only under --fail-on exit.
	Exits    []Finding           `json:"exits,omitempty"`
	Coverage Coverage            `json:"coverage"`
	Analyses map[string]Analysis `json:"analyses"`
	// Diff is nil without --diff.
	Diff *Diff `json:"diff,omitempty"`
	// Divergences counts traces that disagreed with the execution tree.
	Divergences uint64 `json:"divergences"`
	// Unconfirmed counts results that a fresh process did not repeat.
	Unconfirmed uint64 `json:"unconfirmed"`
	// Uncertain counts the branches that tests cover only if a task's uninitialised locals hold
	// certain values. Coverage leaves them out.
	Uncertain int `json:"uncertain_branches,omitempty"`
	// Unjudged counts the inputs that were cut short, and that there was no time to run in full.
	Unjudged int `json:"unjudged,omitempty"`
	// Untested, unless empty, says why the campaign has tested nothing.
	Untested string `json:"untested,omitempty"`
	// Input is how the target takes its input: nondet, harness, stdin, file or args.
	Input string `json:"input"`
	// Allocations is set under --fail-allocations.
	Allocations *Allocations `json:"allocations,omitempty"`
	// Corpus counts the kept inputs, and LastGain is when a run last covered a new outcome.
	Corpus   int     `json:"corpus"`
	LastGain float64 `json:"last_gain_seconds"`
	// Stability is the share of repeated runs that covered the same again, from 0 to 1.
	Stability float64 `json:"stability"`
	// Workers and Members count those that are connected; this campaign is no member of its own.
	Workers int `json:"workers,omitempty"`
	Members int `json:"members,omitempty"`
	// Working says what the search was last doing, such as "solver at parse.c:12".
	Working string `json:"-"`
	// ResumedAt is where the latest campaign in the folder began. The totals include what came before.
	ResumedAt Point `json:"resumed_at,omitzero"`
	// Timeline has a point about every second.
	Timeline []Point `json:"timeline"`
}

// Add lists a finding among those of its kind.
func (s *Summary) Add(f Finding) {
	switch f.Kind {
	case KindHang:
		s.Hangs = append(s.Hangs, f)
	case KindMemory:
		s.MemoryOverruns = append(s.MemoryOverruns, f)
	case KindExit:
		s.Exits = append(s.Exits, f)
	default:
		s.Findings = append(s.Findings, f)
	}
}

// All lists the findings, the hangs, the memory overruns and the exits.
func (s *Summary) All() []Finding {
	return slices.Concat(s.Findings, s.Hangs, s.MemoryOverruns, s.Exits)
}

// Fails reports whether any of them should fail a CI job.
func (s *Summary) Fails() bool {
	return slices.ContainsFunc(s.All(), func(f Finding) bool { return f.Fails() })
}

// Finished reports whether the summary and the ledger have all the results.
func (s *Summary) Finished() bool { return s.StopReason != Running && s.StopReason != Failed }

// Coverage counts outcomes: each branch and each condition has two.
type Coverage struct {
	Branches          int `json:"branches"`
	BranchesCovered   int `json:"branches_covered"`
	Conditions        int `json:"conditions"`
	ConditionsCovered int `json:"conditions_covered"`
}

// Add counts one outcome of a site, which may be a branch, a condition or both.
func (c *Coverage) Add(branch, condition, covered bool) {
	if branch {
		c.Branches++
		if covered {
			c.BranchesCovered++
		}
	}
	if condition {
		c.Conditions++
		if covered {
			c.ConditionsCovered++
		}
	}
}

// Allocations sums up the runs of the latest campaign in which allocations failed.
type Allocations struct {
	// Places counts the calls of allocators that have failed, once for each calling context.
	Places int `json:"places"`
	// Branches counts the outcomes that only such runs had. Coverage leaves them out, as no test has them.
	Branches int `json:"branches"`
}

// Analysis is what one source of inputs spent and won.
type Analysis struct {
	Executions uint64 `json:"executions"`
	Goals      int    `json:"goals"`
}

// Point is the campaign's progress at one moment.
type Point struct {
	Seconds         float64 `json:"seconds"`
	Executions      uint64  `json:"executions"`
	BranchesCovered int     `json:"branches_covered"`
}

// WriteSummary replaces summary.json. It fills in the format, and leaves s as it is.
func (d *Dir) WriteSummary(s *Summary) error {
	file := *s
	file.Format = Format
	file.Findings = append([]Finding{}, s.Findings...)
	file.Hangs = append([]Finding{}, s.Hangs...)
	file.MemoryOverruns = append([]Finding{}, s.MemoryOverruns...)
	file.Timeline = append([]Point{}, s.Timeline...)
	if file.Analyses == nil {
		file.Analyses = map[string]Analysis{}
	}
	data, err := encode(file)
	if err != nil {
		return err
	}
	return d.write(SummaryFile, data, 0o666)
}
