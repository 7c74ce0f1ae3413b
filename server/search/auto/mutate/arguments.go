package mutate

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"fizz/server/target/trace"
)

// All of these are guesses.
const (
	// A mutant gets up to this many changes.
	mostArgumentChanges = 4
	// A command line of this many arguments loses one for each change.
	manyArguments = 32
	// One option in unknownOptionOdds is any that the program may have, and the others are known ones.
	unknownOptionOdds = 4
	// longValue bounds a long value. It is beyond the usual buffers for a name, and within the usual limit on length.
	longValue = 1100
	// mostLearnedOptions bounds those that come from inputs.
	mostLearnedOptions = 1024
)

// optionName matches a string that a program may compare an option with, with or without its dashes.
var optionName = regexp.MustCompile(`^[-+]{0,2}[[:alpha:]][\w-]*=?$`)

// plainValues are the usual edges of numbers, of names and of lists.
var plainValues = []string{"0", "1", "-1", "", "-", "--", ".", "a", "a,b", "a=b", "1:2", "0.5", "%s%n"}

// Option is one that a program may have.
type Option struct {
	Name string
	// TakesValue says that it is known to take one.
	TakesValue bool
}

// Trials returns the command lines that first try the option.
func (o Option) Trials() [][]byte {
	trials := [][]byte{[]byte(o.Name), []byte(o.Name + "\x001")}
	if o.TakesValue {
		trials = append(trials, []byte(o.Name+"\x000"), []byte(o.attach("1")))
	}
	return trials
}

// attach writes the option and its value as one argument.
func (o Option) attach(value string) string {
	if len(o.Name) == len("-o") {
		return o.Name + value
	}
	return o.Name + "=" + value
}

// ArgumentMutator changes a command line by whole arguments.
type ArgumentMutator struct {
	random *Random
	// known are the options that the program declares or has answered to. guessed are all that it may have.
	known, guessed []Option
	words          []string
	integers       []int64
}

// NewArguments returns a mutator for a program with these declared options, strings and numbers.
func NewArguments(random *Random, declared, words []string, integers []int64, dictionary [][]byte) *ArgumentMutator {
	m := &ArgumentMutator{random: random, words: slices.Concat(words, plainValues)}
	m.integers = slices.Concat(integers, []int64{math.MaxInt32, math.MinInt32, math.MaxUint32, math.MaxInt64})
	for _, word := range dictionary {
		m.words = append(m.words, string(word))
	}
	for _, spelled := range declared {
		m.known = append(m.known, parseOption(spelled))
	}
	m.guessed = guessOptions(m.words)
	return m
}

func parseOption(spelled string) Option {
	name, takesValue := strings.CutSuffix(spelled, "=")
	return Option{name, takesValue}
}

// guessOptions lists the likeliest first: the words with dashes, the letters, and then all other words,
// which may also be subcommands.
func guessOptions(words []string) []Option {
	var dashed, letters, others []Option
	for _, word := range words {
		switch {
		case !optionName.MatchString(word):
		case word[0] == '-' || word[0] == '+':
			dashed = append(dashed, parseOption(word))
		default:
			others = append(others, parseOption("--"+word), parseOption("-"+word), parseOption(word))
		}
	}
	for _, letter := range "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789" {
		letters = append(letters, Option{Name: "-" + string(letter)})
	}
	return slices.Concat(dashed, letters, others)
}

// Options returns all that are worth a try, the declared ones first.
func (m *ArgumentMutator) Options() []Option { return slices.Concat(m.known, m.guessed) }

// Learn takes the options in a command line that has reached new code for ones that the program has.
func (m *ArgumentMutator) Learn(input []byte) {
	for _, arg := range trace.SplitArguments(input) {
		name, _, takesValue := strings.Cut(string(arg), "=")
		hasName := func(o Option) bool { return o.Name == name }
		if len(m.known) < mostLearnedOptions && !slices.ContainsFunc(m.known, hasName) && slices.ContainsFunc(m.guessed, hasName) {
			m.known = append(m.known, Option{name, takesValue})
		}
	}
}

// argumentMutators are drawn with equal odds. Each gets the arguments, a position among or after
// them, and the arguments of another input.
var argumentMutators = []func(m *ArgumentMutator, args [][]byte, at int, donor [][]byte) [][]byte{
	insertOption, insertOption, insertOption, insertArgument, changeArgument, changeArgument, dropArgument, takeArguments, repeatArguments,
}

// Append appends a mutant of seed to buffer. It may take arguments of donor.
func (m *ArgumentMutator) Append(buffer []byte, seed, donor *Seed) []byte {
	args, others := trace.SplitArguments(seed.Input), trace.SplitArguments(donor.Input)
	for range 1 + m.random.Skewed(mostArgumentChanges) {
		change := Pick(m.random, argumentMutators)
		if len(args) >= manyArguments {
			args = dropArgument(m, args, m.random.Below(len(args)), nil)
		}
		args = change(m, args, m.random.Below(len(args)+1), others)
	}
	for _, arg := range args {
		buffer = append(append(buffer, arg...), 0)
	}
	return buffer
}

func (m *ArgumentMutator) value() string {
	kinds := []func(*ArgumentMutator) string{plainValue, smallNumber, anyNumber, programsNumber, programsWord, repeatedValue}
	return Pick(m.random, kinds)(m)
}

func plainValue(m *ArgumentMutator) string   { return Pick(m.random, plainValues) }
func smallNumber(m *ArgumentMutator) string  { return strconv.Itoa(m.random.Skewed(math.MaxInt8)) }
func anyNumber(m *ArgumentMutator) string    { return strconv.Itoa(m.random.Skewed(math.MaxInt32)) }
func programsWord(m *ArgumentMutator) string { return Pick(m.random, m.words) }

// programsNumber is a constant of the program, or a neighbour of one.
func programsNumber(m *ArgumentMutator) string {
	return strconv.FormatInt(Pick(m.random, m.integers)+int64(m.random.Between(-1, 2)), 10)
}

func repeatedValue(m *ArgumentMutator) string {
	unit := plainValue(m)
	return strings.Repeat(unit, m.random.Skewed(longValue)/max(len(unit), 1))
}

func insertOption(m *ArgumentMutator, args [][]byte, at int, _ [][]byte) [][]byte {
	option := Pick(m.random, m.guessed)
	if len(m.known) > 0 && !m.random.OneIn(unknownOptionOdds) {
		option = Pick(m.random, m.known)
	}
	switch {
	case !option.TakesValue && m.random.Coin():
		return slices.Insert(args, at, []byte(option.Name))
	case option.TakesValue && m.random.Coin():
		return slices.Insert(args, at, []byte(option.attach(m.value())))
	default:
		return slices.Insert(args, at, []byte(option.Name), []byte(m.value()))
	}
}

func insertArgument(m *ArgumentMutator, args [][]byte, at int, _ [][]byte) [][]byte {
	return slices.Insert(args, at, []byte(m.value()))
}

// changeArgument keeps the name of an argument such as --width=80.
func changeArgument(m *ArgumentMutator, args [][]byte, at int, _ [][]byte) [][]byte {
	if at < len(args) {
		name := args[at][:bytes.IndexByte(args[at], '=')+1]
		args[at] = slices.Concat(name, []byte(m.value()))
	}
	return args
}

func dropArgument(_ *ArgumentMutator, args [][]byte, at int, _ [][]byte) [][]byte {
	return slices.Delete(args, at, min(at+1, len(args)))
}

func takeArguments(m *ArgumentMutator, args [][]byte, at int, donor [][]byte) [][]byte {
	from := m.random.Below(len(donor) + 1)
	return slices.Insert(args, at, donor[from:m.random.Between(from, len(donor)+1)]...)
}

// repeatArguments gives one argument, or an option with its value, many times.
func repeatArguments(m *ArgumentMutator, args [][]byte, at int, _ [][]byte) [][]byte {
	part := args[at:min(at+m.random.Between(1, 3), len(args))]
	return slices.Insert(args, at, slices.Repeat(part, 1+m.random.Skewed(manyArguments))...)
}
