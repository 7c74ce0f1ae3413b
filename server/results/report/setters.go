package report

import (
	"slices"

	"fizz/server/results/reach"
	"fizz/server/target/csource"
)

// variable is a plain name, or a field with the word before its `->` or `.`.
type variable struct{ holder, name string }

// variableAt reads the name that is token i.
func (s *source) variableAt(tokens []csource.Token, i int) variable {
	v := variable{name: s.word(tokens[i])}
	if i >= 2 && selectsField(s.word(tokens[i-1])) {
		v.holder = s.word(tokens[i-2])
	}
	return v
}

func selectsField(operator string) bool { return operator == "->" || operator == "." }

// assignment is a statement that sets a variable. It is found by name alone, and not inside a macro,
// so it serves for advice and never for a claim.
type assignment struct {
	variable
	line *line
	// value has the words on its right.
	value []string
}

// longestValue bounds the words that are read of a value, such as a table's initialiser.
const longestValue = 40

var assigningOperators = []string{"=", "|=", "+=", "++"}

func (r *Report) findAssignments() {
	r.assignments = map[string][]assignment{}
	for _, s := range r.sources {
		tokens := s.Within(csource.Range{End: len(s.Code.Text)})
		for i := 1; i < len(tokens); i++ {
			if tokens[i-1].Kind != csource.Name || !slices.Contains(assigningOperators, s.word(tokens[i])) {
				continue
			}
			a := assignment{variable: s.variableAt(tokens, i-1), line: s.lines[s.LineAt(tokens[i].Start)]}
			for _, t := range tokens[i+1 : min(i+1+longestValue, len(tokens))] {
				if s.word(t) == ";" {
					break
				}
				a.value = append(a.value, s.word(t))
			}
			if a.line != nil {
				r.assignments[a.name] = append(r.assignments[a.name], a)
			}
		}
	}
}

// setterOf returns a line that would give a variable one of the constants, or with none any value but
// zero. It returns nil if a statement that could have done so has run.
func (r *Report) setterOf(v variable, constants []string) (best *line) {
	if r.assignments == nil {
		r.findAssignments()
	}
	for _, a := range r.assignments[v.name] {
		names := slices.ContainsFunc(a.value, func(word string) bool { return slices.Contains(constants, word) })
		sets := names && !slices.Contains(a.value, "~") || len(constants) == 0 && !a.isZero()
		switch {
		case (a.holder == "") != (v.holder == ""):
		// Another holder may be another structure, or the same under another name.
		case a.line.state != reach.Never && (sets || a.holder == v.holder && a.isComputed()):
			return nil
		case sets && (best == nil || r.hasBetterReason(a.line.step, best.step)):
			best = a.line
		}
	}
	return best
}

func (a assignment) isZero() bool {
	return len(a.value) == 1 && slices.Contains([]string{"0", "0U", "0u", "NULL", "nullptr", "false", "FALSE"}, a.value[0])
}

// isComputed reports whether the value has more than constants.
func (a assignment) isComputed() bool {
	return !a.isZero() && slices.ContainsFunc(a.value, func(word string) bool {
		return leadingName.MatchString(word) && !upperCase.MatchString(word) && (word[0] < '0' || word[0] > '9')
	})
}

// variableAndConstants reads a condition such as `p->flags & SOME_FLAG`. It fails unless there is
// exactly one variable, and that is a field or a global.
func (s *site) variableAndConstants() (v variable, constants []string, ok bool) {
	tokens := s.condition()
	for i, t := range tokens {
		word, next := s.source.word(t), ""
		if i+1 < len(tokens) {
			next = s.source.word(tokens[i+1])
		}
		switch {
		case t.Kind != csource.Name || word == "NULL" || word == "nullptr" || selectsField(next):
		case next == "(" || next == "[":
			return v, nil, false
		case upperCase.MatchString(word) || s.isInConstant(t):
			constants = append(constants, word)
		case ok:
			return v, nil, false
		default:
			v, ok = s.source.variableAt(tokens, i), true
		}
	}
	return v, constants, ok && (v.holder != "" || !s.mayBeLocal(v.name))
}

// isInConstant reports whether a token is in an operand that the pass found to be a constant.
func (s *site) isInConstant(t csource.Token) bool {
	isLabel := s.Case && s.subject != s.Range && s.Contains(t.Range)
	return isLabel || s.RightConstant && s.Right.Contains(t.Range)
}

// mayBeLocal reports whether anything before the site in its function looks like a name's declaration.
func (s *site) mayBeLocal(name string) bool {
	if s.owner == nil || s.owner.sketched || s.owner.source != s.source {
		return true
	}
	tokens := s.source.Within(csource.Range{Start: s.source.Bounds(s.owner.first).Start, End: s.End})
	for i := 1; i < len(tokens); i++ {
		before := tokens[i-1]
		followsType := before.Kind == csource.Name || before.Kind == csource.Keyword ||
			slices.Contains([]string{"*", ",", "&", ">"}, s.source.word(before))
		if followsType && s.source.word(tokens[i]) == name {
			return true
		}
	}
	return false
}

// isStatic reports whether a function's head has that word, so that the harness cannot call it.
func (f *function) isStatic() bool {
	s := f.source
	for _, t := range slices.Backward(s.Within(csource.Range{End: s.Bounds(f.first).End})) {
		isBeforeHead := t.Start < s.Bounds(f.first).Start && (s.word(t) == "}" || s.word(t) == ";")
		if isBeforeHead || s.word(t) == "static" {
			return !isBeforeHead
		}
	}
	return false
}
