package report

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fizz/server/results/output"
	"fizz/server/results/reach"
	"fizz/server/target/csource"
	"fizz/server/target/trace"
)

var (
	checksumName = regexp.MustCompile(`(?i)crc|checksum|ch?ksum|csum|adler|digest|md5|sha(1|2|3|5)|hmac|fletcher`)
	optionName   = regexp.MustCompile(`(?i)option|opts|config|setting|feature|enable`)
)

// shortestTag is the fewest letters in a number or a row that make it worth a place in a dictionary.
const shortestTag = 3

// advise says what might get runs to a missed outcome. It is a guess from the operands and the source.
func (r *Report) advise(s *site, side int) phrase {
	for _, rule := range []func(*site, int) phrase{
		r.adviseOnChecksum, r.adviseOnWord, r.adviseOnSetter, r.adviseOnPointer, r.adviseOnOption,
	} {
		if advice := rule(s, side); advice != nil {
			return advice
		}
	}
	if r.folders[0].Source() == trace.Nondet {
		return say("More time, or a test with such values as a seed, if any values can get there.")
	}
	return say("A seed: give %v a real input that takes this branch.", code("--corpus"))
}

// condition returns the tokens that decide the site: for a case, its switch's subject and its label.
func (s *site) condition() []csource.Token {
	if s.Case && s.subject != s.Range {
		return slices.Concat(s.source.Within(s.subject), s.source.Within(s.Range)[1:])
	}
	return s.source.Within(s.Range)
}

func (s *source) word(t csource.Token) string { return s.Code.Text[t.Start:t.End] }

// wantsEqual reports whether an outcome is that of equal operands.
func (s *site) wantsEqual(side int) bool {
	return s.Predicate == trace.Equal && side == 1 || s.Predicate == trace.NotEqual && side == 0
}

// comparesWithZero reports whether the site tests a value for zero or null.
func (s *site) comparesWithZero(side int) bool {
	isZero := !slices.ContainsFunc(s.Outcomes[side].Right, func(b byte) bool { return b != 0 })
	isMeasured := s.Pointers || len(s.Outcomes[side].Right) > 0
	return s.RightConstant && s.Operands != trace.Buffers && isMeasured && isZero
}

// wasAlwaysZero reports whether the missed outcome is that of a value other than zero or null.
func (s *site) wasAlwaysZero(side int) bool {
	if s.Role == output.RoleCondition && s.Operands == trace.NoOperands { // a Boolean
		return side == 1
	}
	wantsMore := s.Predicate == trace.Greater && side == 1
	return s.comparesWithZero(side) && (wantsMore || s.Predicate <= trace.NotEqual && !s.wantsEqual(side))
}

func (r *Report) adviseOnChecksum(s *site, side int) phrase {
	compared := s
	if s.lacksMatch() {
		compared = s.buffers
	}
	comparesTwoValues := !compared.LeftConstant && !compared.RightConstant && !compared.Pointers &&
		(s.lacksMatch() || s.wantsEqual(side))
	isNamed, isCalled := checksumName.MatchString(s.Function), false
	tokens := s.condition()
	for i, t := range tokens {
		if t.Kind == csource.Name && checksumName.MatchString(s.source.word(t)) {
			isNamed = true
			isCalled = isCalled || i+1 < len(tokens) && s.source.word(tokens[i+1]) == "("
		}
	}
	if !isCalled && (!isNamed || !comparesTwoValues) {
		return nil
	}
	return say("This looks like a checksum. Switch it off in the build that is fuzzed, or compute it in the harness.")
}

func (r *Report) adviseOnWord(s *site, side int) phrase {
	word := cmp.Or(s.constantBuffer(), r.constantTag(s, side), s.writtenWord())
	if word == "" || r.folders[0].Source() == trace.Nondet {
		return nil
	}
	return say("A dictionary word: give %v a file with the line %v, or give a seed that has it.", code("--dict"), code(word))
}

// writtenWord spells the string, or the row of characters, that a function or a macro of the program
// is given.
func (s *site) writtenWord() string {
	var letters []byte
	for _, t := range s.condition() {
		text := s.source.word(t)
		if t.Kind != csource.Literal || s.buffers != nil {
			continue
		}
		plain, err := strconv.Unquote(text)
		if err == nil && plain != "" && text[0] == '"' {
			return dictionaryWord([]byte(plain))
		}
		letters = append(letters, plain...)
	}
	if len(letters) < shortestTag {
		return ""
	}
	return dictionaryWord(letters)
}

// constantBuffer spells the constant that a call of strcmp or a relative never matched.
func (s *site) constantBuffer() string {
	if !s.lacksMatch() {
		return ""
	}
	var word []byte
	switch o := s.buffers.Outcomes[1]; {
	case s.buffers.RightConstant:
		word = o.Right
	case s.buffers.LeftConstant:
		word = o.Left
	}
	if s.buffers.Strings {
		word, _, _ = bytes.Cut(word, []byte{0})
	}
	if len(word) == 0 {
		return ""
	}
	return dictionaryWord(word)
}

// constantTag spells a number that consists of letters, such as a chunk's name. The closest input shows
// the order of its bytes.
func (r *Report) constantTag(s *site, side int) string {
	o := s.Outcomes[side]
	if !s.RightConstant || !s.wantsEqual(side) || s.Operands > trace.Unsigned || len(o.Right) == 0 || o.Input == 0 {
		return ""
	}
	tag := slices.Clone(bytes.TrimRight(o.Right, "\x00"))
	if len(tag) < shortestTag || bytes.ContainsFunc(tag, func(c rune) bool { return c < ' ' || c > '~' }) {
		return ""
	}
	seen := o.Left[:len(tag)]
	turned := binary.BigEndian.AppendUint64(nil, binary.LittleEndian.Uint64(o.Left))[len(o.Left)-len(tag):]
	input := r.ledger.Inputs[o.Input-1].Bytes
	switch isPlain, isTurned := bytes.Contains(input, seen), bytes.Contains(input, turned); {
	case isPlain == isTurned:
		return ""
	case isTurned:
		slices.Reverse(tag)
	}
	return dictionaryWord(tag)
}

// adviseOnSetter looks for the statement that would give a variable the missing value.
func (r *Report) adviseOnSetter(s *site, side int) phrase {
	wantsConstant := s.RightConstant && s.wantsEqual(side) && !s.comparesWithZero(side)
	if !wantsConstant && !s.wasAlwaysZero(side) {
		return nil
	}
	variable, constants, ok := s.variableAndConstants()
	if !ok || wantsConstant && len(constants) == 0 {
		return nil
	}
	setter := r.setterOf(variable, constants)
	if setter == nil {
		return nil
	}
	subject := say("%v", code(variable.name))
	if len(constants) > 0 {
		subject = say("%v in %v", code(strings.Join(constants, ", ")), subject)
	}
	place := setter.source.linkTo(setter.number)
	reason := r.reach.Reason(setter.step)
	if reason.Cause != reach.Uncalled {
		return say("Get runs to %v, which sets %v and was not seen to run. %v", place, subject, r.reasonFor(setter.step))
	}
	toCall := reason.Number
	if f := r.functionAt(setter.step); f != nil && !f.isStatic() {
		toCall = r.reach.Owner(setter.step)
	}
	return say("An option that the harness never sets: have it call %v, which sets %v at %v.", r.nameOf(toCall), subject, place)
}

func (r *Report) adviseOnPointer(s *site, side int) phrase {
	if !s.Pointers || s.buffers != nil || !s.comparesWithZero(side) || !s.wantsEqual(side) {
		return nil
	}
	return say("A seed, but only if the input can make the pointer null. It may take a failed allocation, or another caller.")
}

func (r *Report) adviseOnOption(s *site, side int) phrase {
	if !s.wasAlwaysZero(side) || !optionName.MatchString(s.source.Spell(s.Range)) {
		return nil
	}
	return say("This looks like an option that was never set. Have the harness set it, or take it from the input.")
}
