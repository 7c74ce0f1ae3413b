package language

import "slices"

// The weights follow the outcomes that each mutator found for a run on SQLite, Lua and libpcap, roughly.

// mutators change the subject after its token `at`, or wherever they find a place. Each leaves the new
// text in Mutator.with.
var mutators = slices.Concat(
	times(6, continueAsExample),
	times(6, transplant),
	times(2, appendExample),
	times(2, copyOwnPhrase),
	times(1, deleteItem),
	times(1, repeatItem),
	times(1, nestGroup),
	times(3, insertTokens),
	times(2, replaceToken),
	times(1, deleteTokens),
	times(3, replaceWord),
	times(2, replaceName),
	times(3, replaceOperand),
	times(2, changeNumber),
	times(2, changeQuoted),
	times(2, makeCall),
)

// tokenWriters add any token to Mutator.with, or return false.
var tokenWriters = slices.Concat(
	times(8, writeKeyword),
	times(2, writePhrase),
	times(1, writeIdentifier),
	times(4, writePunctuation),
	times(2, writeOwnOperand),
	times(1, writeNewName),
	times(1, writeNumber),
)

// operandWriters add a name, a number or a string.
var operandWriters = slices.Concat(
	times(4, writeOwnOperand),
	times(2, writeExampleOperand),
	times(2, writeNumber),
	times(1, writeQuotedString),
	times(1, writeIdentifier),
)

// times lists a function as often as its weight, so that a draw is one look-up.
func times[F any](weight int, function F) []F { return slices.Repeat([]F{function}, weight) }
