package mutate

// The weights say how often a mutator is drawn, relative to the others in its table. Which mutator
// has which weight is a guess.
const (
	rare       = 1
	occasional = 2
	common     = 3
	frequent   = 4
	// dominant gives a new value three quarters of the draws among the valueMutators.
	dominant = 18
)

// byteMutators change an untyped input in place, at an offset.
var byteMutators = newTable([]row[func(m *ByteMutator, input []byte, at int)]{
	{occasional, flipBit},
	{occasional, randomByte},
	{frequent, changeInt8},
	{occasional, changeInt16},
	{rare, changeWideInt},
	{occasional, overwriteWithWord},
	{rare, overwriteWithPiece},
	{occasional, writeOffset},
	{rare, overwriteFromDonor},
	{rare, overwriteWithPattern},
})

// lengthMutators change the length of an untyped input, at an offset. One that does not apply returns
// false, and the one in the next row is tried. The last must always apply.
var lengthMutators = newTable([]row[func(m *ByteMutator, input []byte, at int) ([]byte, bool)]{
	{frequent, deleteBytes},
	{occasional, insertPiece},
	{rare, repeatBytes},
	{rare, changeNumeral},
	{occasional, insertFromDonor},
	{rare, crossOver},
	{common, insertWord},
	{rare, repeatRecord},
	{rare, insertLine},
	{occasional, insertPattern},
})

// textMutators change a short text, at an offset.
var textMutators = newTable([]row[func(m *ByteMutator, input []byte, at int) ([]byte, bool)]{
	{frequent, insertPrintable},
	{common, overwritePrintable},
	{occasional, deleteBytes},
	{occasional, insertWord},
	{occasional, changeNumeral},
	{occasional, insertFromDonor},
	{rare, insertPiece},
	{rare, repeatBytes},
})

// patterns say how a stretch of bytes is filled: with a fixed byte, plus random bits under a mask.
var patterns = newTable([]row[func(r *Random, input []byte) (fixed, mask byte)]{
	{occasional, randomBytes},
	{rare, smallBytes},
	{rare, oneRandomByte},
	{rare, allOnes},
	{rare, oneByteOfTheInput},
	{occasional, allZeros},
})

// valueMutators change a typed input in place, at its i-th value.
var valueMutators = newTable([]row[func(m *Mutator, input []byte, s *Seed, i int)]{
	{occasional, copyNeighbour},
	{rare, swapWithNeighbour},
	{rare, fillLoop},
	{rare, randomByteAnywhere},
	{rare, flipBitOfValue},
	{dominant, replaceValue},
})

// structureMutators change the number of values in a typed input.
var structureMutators = newTable([]row[func(m *Mutator, c cutPoint) []byte]{
	{common, truncate},
	{rare, deleteIterations},
	{rare, repeatIterations},
	{common, spliceIterations},
})

// integerMutators make a new integer, for typed and for untyped inputs.
var integerMutators = newTable([]row[func(m *Mutator, n integer) uint64]{
	{occasional, zeroInteger},
	{common, smallPositive},
	{rare, smallNegative},
	{occasional, addSmallStep},
	{rare, addPowerOfTwo},
	{rare, randomMagnitude},
	{rare, randomInteger},
	{rare, edgeOfAType},
	{rare, flipIntegerBit},
	{common, integerConstant},
})

// floatMutators make a new float. They are given a random number from -1 to 1.
var floatMutators = newTable([]row[func(m *Mutator, old, unit float64) float64]{
	{rare, specialFloat},
	{rare, smallWholeFloat},
	{rare, randomFloat},
	{rare, scaleFloat},
	{rare, addToFloat},
	{rare, negateFloat},
	{occasional, floatConstant},
})

// row is one mutator, a function of type F.
type row[F any] struct {
	weight  int
	mutator F
}

// table holds each mutator as many times as its weight, so that a draw is one look-up.
type table[F any] []F

func newTable[F any](rows []row[F]) (t table[F]) {
	for _, each := range rows {
		for range each.weight {
			t = append(t, each.mutator)
		}
	}
	return t
}

// draw returns a mutator at random, by weight.
func (t table[F]) draw(r *Random) F { return t[r.Below(len(t))] }
