package language

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/search/auto/mutate"
)

func newMutator(seed uint64, keywords string, programWords ...string) *Mutator {
	random := mutate.Random(seed)
	var dictionary [][]byte
	for word := range strings.FieldsSeq(keywords) {
		dictionary = append(dictionary, []byte(word))
	}
	return NewMutator(&random, NewLexicon(dictionary, programWords), mutate.NewBytes(&random, nil, dictionary, 4096), 4096)
}

func mutants(m *Mutator, parent string, count int) map[string]bool {
	found := map[string]bool{}
	m.SetParent([]byte(parent))
	for range count {
		mutant, _ := m.Append(nil, 0)
		found[strings.Join(strings.Fields(string(mutant)), " ")] = true
	}
	return found
}

func TestSplitsAText(t *testing.T) {
	var parsed text
	newMutator(1, "select").split(&parsed, []byte("SeLeCt f(1.5e3,'a b')\r\n) it's"))
	var spellings []string
	var classes []class
	var depths []int32
	for i, each := range parsed.tokens {
		spellings, classes, depths = append(spellings, string(parsed.spelling(i))), append(classes, each.class), append(depths, each.depth)
	}
	require.Equal(t, []string{"", "SeLeCt", "f", "(", "1.5e3", ",", "'a b'", ")", ")", "it", "'", "s", ""}, spellings)
	require.Equal(t, []class{start, firstKeyword, name, '(', number, ',', quoted, ')', ')', name, '\'', name, end}, classes)
	require.Equal(t, []int32{0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0}, depths)
}

func TestTellsTextsFromBinaries(t *testing.T) {
	require.True(t, IsText([]byte("\x06\x00\x00\x00<doc>héllo</doc>\r\n")))
	require.False(t, IsText([]byte("\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x20")))
	require.False(t, IsText(nil))
}

func TestMovesAFragmentWithTheSubjectsNames(t *testing.T) {
	m := newMutator(1, "table select from where")
	m.Learn([]byte("table pets(age); select age from pets where (age > 7);"))
	m.Learn([]byte("table towns(size); select size from towns;"))
	found := mutants(m, "table towns(size); select size from towns;", 5000)
	require.True(t, found["table towns(size); select size from towns where (size > 7);"])
}

func TestReplacesAWordByOneFromItsTable(t *testing.T) {
	words := slices.Concat(slices.Repeat([]string{"other"}, 2000), []string{"floor", "ceiling"})
	require.True(t, mutants(newMutator(1, "", words...), "x = floor(1)", 500)["x = ceiling(1)"])
}

func TestCutsWholeStatementsFirst(t *testing.T) {
	m := newMutator(1, "let show")
	input := []byte("let a = (1, 2); let b = (3, 4); show a;")
	m.Learn(input)
	var left []string
	for _, cut := range m.Cuts(input)[:4] {
		left = append(left, string(cut.Apply(nil, input)))
	}
	require.Contains(t, left, "let b = (3, 4); show a;")
}

func TestMutantsSeldomOutgrowTheLimit(t *testing.T) {
	const parent = "let a = (1, 2); let b = (3, 4); show a;"
	m := newMutator(1, "let show")
	m.longest = len(parent)
	m.Learn([]byte(parent))
	m.SetParent([]byte(parent))
	tooLong := 0
	for range 1000 {
		if mutant, _ := m.Append(nil, 0); len(mutant) > len(parent) {
			tooLong++
		}
	}
	require.Less(t, tooLong, 50) // a space between two words may still be one byte too many
}

func TestTakesDeepNesting(t *testing.T) {
	for _, input := range []string{
		strings.Repeat("(", 30_000), strings.Repeat(")", 30_000), strings.Repeat("a(", 10_000) + strings.Repeat(")", 10_000),
	} {
		m := newMutator(1, "")
		m.longest = maxText
		m.Learn([]byte(input))
		for _, cut := range m.Cuts([]byte(input)) {
			require.True(t, cut.From < cut.To && cut.To <= len(input))
		}
		require.Greater(t, len(mutants(m, input, 5)), 1)
	}
}

// Any bytes may be a parent or an example, with any focus.
func TestTakesAnyBytes(t *testing.T) {
	const pieces = "( ) [ ] { } ' \" , ; . if end x y 1 0x \x00 \xff"
	for seed := range uint64(200) {
		m := newMutator(seed, "if end <=", "word", "two words")
		r := m.random
		soup := func() (input []byte) {
			for range r.Skewed(40) {
				input = append(input, mutate.Pick(r, append(strings.Split(pieces, " "), " "))...)
			}
			return input
		}
		for range r.Below(4) {
			m.Learn(soup())
		}
		parent := soup()
		original := slices.Clone(parent)
		m.SetParent(parent)
		for range 100 {
			buffer, changeEnd := m.Append([]byte("earlier"), r.Below(len(parent)+2))
			require.Equal(t, "earlier", string(buffer[:7]))
			require.LessOrEqual(t, changeEnd, len(buffer)-7)
		}
		require.Greater(t, len(m.Damage(nil)), len(strings.TrimSpace(string(parent))))
		require.Equal(t, original, parent)
		for cuts := m.Cuts(parent); len(cuts) > 0; {
			shorter := cuts[0].Apply(nil, parent)
			require.LessOrEqual(t, len(shorter), len(parent))
			cuts, parent = CutsAfter(cuts[0], len(parent)-len(shorter), cuts[1:]), shorter
		}
	}
}
