package report

import (
	"fmt"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/reach"
)

// phrase is a sentence with code and links in it.
type phrase []piece

// piece is plain words, or code. Either may be a link.
type piece struct {
	Text    string `json:"t"`
	Code    bool   `json:"c,omitempty"`
	Address string `json:"a,omitempty"`
}

// code is an argument of say that is shown as code.
type code string

// say puts an argument in the place of each %v. An argument is words, code, a link or a phrase.
func say(format string, arguments ...any) (p phrase) {
	for i, words := range strings.Split(format, "%v") {
		if words != "" {
			p = append(p, piece{Text: words})
		}
		if i == len(arguments) {
			break
		}
		switch a := arguments[i].(type) {
		case code:
			p = append(p, piece{Text: visible(string(a)), Code: true})
		case link:
			p = append(p, piece{Text: a.Text, Address: a.Address})
		case phrase:
			p = append(p, a...)
		default:
			p = append(p, piece{Text: fmt.Sprint(a)})
		}
	}
	return p
}

// nameOf names one of the ledger's functions.
func (r *Report) nameOf(number int) phrase {
	if f := r.functionOf[number]; f != nil {
		return phrase{{Text: f.name, Code: true, Address: f.source.linkTo(f.first).Address}}
	}
	return say("%v", code(r.ledger.Functions[number].Name))
}

// placeOf leads to a step's last line, or else to its function.
func (r *Report) placeOf(step int) phrase {
	if lines := r.stepLines[step]; len(lines) > 0 {
		last := lines[len(lines)-1]
		return say("%v", last.source.linkTo(last.number))
	}
	return r.nameOf(r.reach.Owner(step))
}

func (s *site) name() phrase {
	if lead := s.lead(); lead != "" {
		return say("%v %v", lead, code(s.text()))
	}
	return say("%v", code(s.text()))
}

// reasonFor says why runs did not come to a step, or why fizz cannot tell whether they did.
func (r *Report) reasonFor(step int) phrase {
	owner := r.reach.Owner(step)
	switch {
	case r.reach.Uncounted(step):
		return say("This may have run at start-up, where nothing is counted.")
	case r.reach.State(step) != reach.Never:
		return say("This may have run, but it has no condition that would show it.")
	}
	reason := r.reach.Reason(step)
	if reason.Cause == reach.Behind {
		s := r.sites[reason.Number/2]
		format := "Behind %v, which was %v, at %v."
		if reason.Uncertain {
			format = "Perhaps behind %v, which was %v, at %v."
		}
		return say(format, s.name(), s.verdict(reason.Number%2), s.link())
	}
	if isSketched(r.ledger.Functions[owner]) {
		return say("No missed branch is known to lead here.")
	}
	return r.otherReason(reason, owner)
}

func (r *Report) otherReason(reason reach.Reason, owner int) phrase {
	by := "Reachable from"
	if reason.Uncertain {
		by = "Perhaps reachable from"
	}
	switch {
	case reason.Cause == reach.Ended:
		return say("%v %v, which no input got past.", by, r.placeOf(reason.Number))
	case reason.Cause == reach.Unwatched:
		return say("%v %v, by an exception or a computed jump that no input made.", by, r.placeOf(reason.Number))
	case reason.Cause == reach.ThroughPointer && reason.Number == owner:
		return say("No input called this function through the pointer to it.")
	case reason.Cause == reach.ThroughPointer:
		return say("%v %v, which no input called through the pointer to it.", by, r.nameOf(reason.Number))
	case reason.Cause == reach.Uncalled && reason.Number == owner:
		return say("No code that was built with fizz calls this function.")
	case reason.Cause == reach.Uncalled:
		return say("%v %v, which no code that was built with fizz calls.", by, r.nameOf(reason.Number))
	default:
		return say("No way is known to lead here from the start of a run.")
	}
}

// tried tells what the search did for an outcome.
func (r *Report) tried(o *output.LedgerOutcome) (text string) {
	switch {
	case o.Attempts > 0:
		text = fmt.Sprintf("The solver made %s, with %s.", plural(o.Attempts, "attempt"), plural(o.Executions, "execution"))
	case len(r.folders) == 1 && r.folders[0].Summary.Strategy == "paper":
		return "The paper strategy measures only the runs that cover something new, so others may have come closer."
	default:
		text = "The solver made no attempt at it."
	}
	if o.Advances > 1 {
		text += fmt.Sprintf(" The search came closer %s.", plural(o.Advances-1, "time"))
	}
	return text
}
