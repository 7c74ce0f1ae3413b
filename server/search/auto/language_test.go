package auto

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func importOnce(seeds ...string) func() [][]byte {
	return func() (inputs [][]byte) {
		for _, seed := range seeds {
			inputs = append(inputs, []byte(seed))
		}
		seeds = nil
		return inputs
	}
}

// A language of declarations and nested calls, whose parser only knows hashes of its words.
const smallLanguage = harness + `
static const uint8_t *at, *end;
static unsigned declared, path, failed, errors;
static unsigned word(void) {
	unsigned hash = 0;
	while (at < end && *at == ' ') at++;
	while (at < end && *at >= 'a' && *at <= 'z') hash = hash * 31 + *at++;
	return hash;
}
static void fail(void) { if (!failed++) for (int i = 0; i < 2; i++) if (at < end || errors) errors = 0; }
static int take(int c) { return at < end && *at == c && ++at; }
static void expression(int depth, unsigned calls) {
	unsigned name = word();
	if (!take('(')) {
		if (name != declared) fail();
		path = calls;
		return;
	}
	int round = name == 108704142, first = name == 97440432;
	if (depth > 8 || !(round | first)) return fail();
	expression(depth + 1, calls * 4 + round + 2 * first);
	if (!take(')')) fail();
}
HARNESS {
	at = data, end = data + size, failed = path = 0;
	if (word() != 107035 || !(declared = word()) || !take(';')) fail(); // let
	if (!failed) expression(0, 0);
	if (!failed && (!take(';') || at < end)) fail();
	if (!failed && path == 6) reach_error(); // round(first(x))
	return 0;
}`

var smallLanguageSeeds = []string{"let pineapple; round(pineapple);", "let watermelon; first(watermelon);"}

func TestNestsFragmentsOfSeveralSeeds(t *testing.T) {
	t.Parallel()
	search := func(without ...string) bool {
		return run(t, smallLanguage, 500_000, Options{Seed: 1, Imports: importOnce(smallLanguageSeeds...), Without: append(without, nameTrimming)}, nil)
	}
	require.True(t, search())
	require.False(t, search(nameTokens))
}

func TestLearnsWhatAParserRejectsAndItsKeywords(t *testing.T) {
	t.Parallel()
	var last *Search
	o := Options{Seed: 1, Imports: importOnce(smallLanguageSeeds...)}
	run(t, strings.ReplaceAll(smallLanguage, "reach_error()", "errors = 0"), 60_000, o, func(s *Search) { last = s })
	require.True(t, last.textMutator.IsKeyword([]byte("round")))
	require.False(t, last.textMutator.IsKeyword([]byte("pineapple")))
	require.True(t, slices.ContainsFunc(last.corpus.kept, func(e *entry) bool { return e.rejected }))
	for _, e := range last.corpus.kept {
		require.False(t, e.rejected && slices.Contains(smallLanguageSeeds, string(e.Input)))
	}
}

// stateMachine returns a lexer that knows its one keyword only as a table of states.
func stateMachine(keyword string) string {
	var next strings.Builder
	for i, letter := range keyword {
		fmt.Fprintf(&next, "[%d * 26 + '%c' - 'a'] = %d, ", i+1, letter, i+2)
	}
	return fmt.Sprintf(`static const uint8_t next[40 * 26] = {%s}, accepts[40] = {[%d] = 1};
	HARNESS {
		unsigned state = 1, accepted = 0;
		for (size_t i = 0; i < size && data[i] >= 'a' && data[i] <= 'z'; i++)
			state = next[state * 26 + data[i] - 'a'], accepted = accepts[state];
		if (accepted) reach_error();
		return 0;
	}`, &next, len(keyword)+1)
}

func TestLearnsKeywordsThatNoComparisonSpells(t *testing.T) {
	for technique, source := range map[string]string{
		nameCompletion: stateMachine("zygomorphously"),
		nameKeywords: `static const char text[] = "INTERSECTRANSACTIONATURALTERAISEXCLUSIVE";
		static const uint8_t offsets[] = {0, 8, 18, 23, 32}, lengths[] = {9, 11, 7, 5, 8};
		static unsigned hash(const void *word, size_t n) {
			unsigned sum = 0;
			for (size_t i = 0; i < n; i++) sum = (sum ^ ((const uint8_t *)word)[i]) * 16777619, sum ^= sum >> 13;
			return sum;
		}
		HARNESS {
			size_t n = 0;
			while (n < size && data[n] > ' ') n++;
			for (int i = 0; i < 5; i++)
				if (n == lengths[i] && hash(data, n) == hash(text + offsets[i], n) && i == 1) reach_error();
			return 0;
		}`,
	} {
		t.Run(technique, func(t *testing.T) {
			t.Parallel()
			require.True(t, run(t, harness+source, 300_000, Options{Seed: 1}, nil))
			require.False(t, run(t, harness+source, 300_000, Options{Seed: 1, Without: []string{technique}}, nil))
		})
	}
}

func TestReplacesAProcessThatAnInputHasSpoilt(t *testing.T) {
	t.Parallel()
	const source = harness + `volatile int sink;
	static int spoilt;
	HARNESS {
		if (spoilt) return 0;
		for (int i = 0; i < 1000; i++) sink++;
		spoilt = size == 5 && !memcmp(data, "spoil", 5);
		if (size > 4 && BE32(data) == 0x51f3a9c7) reach_error();
		return 0;
	}`
	search := func(without ...string) bool {
		return run(t, source, 200_000, Options{Seed: 1, Imports: importOnce("a", "longer", "spoil"), Without: without}, nil)
	}
	require.True(t, search())
	require.False(t, search(nameRenewal))
}

func TestSparesSomeSpoiltProcesses(t *testing.T) {
	t.Parallel()
	const source = harness + `volatile int sink;
	static int runsSinceSpoilt;
	HARNESS {
		if (runsSinceSpoilt && ++runsSinceSpoilt == 20000) reach_error();
		if (runsSinceSpoilt) return 0;
		for (int i = 0; i < 5000; i++) sink++;
		runsSinceSpoilt = size > 0 && data[0] == '!';
		return 0;
	}`
	require.True(t, run(t, source, 300_000, Options{Seed: 1, Imports: importOnce("a", "!")}, nil))
}

func TestALargeTableDoesNotFillTheCorpus(t *testing.T) {
	t.Parallel()
	const source = harness + `static const uint8_t table[1 << 18] = {1};
	HARNESS {
		unsigned hash = 0;
		for (size_t i = 0; i < size; i++) hash = (hash ^ data[i]) * 16777619;
		volatile uint8_t element = table[hash >> 14];
		return 0;
	}`
	var last *Search
	run(t, source, 150_000, Options{Seed: 1, Imports: importOnce("some words")}, func(s *Search) { last = s })
	require.InDelta(t, spareLookups, len(last.corpus.kept), 200)
}

func TestChoosesTablesThatMayHoldKeywords(t *testing.T) {
	const keywords = "INTERSECTRANSACTIONATURALTERAISEXCLUSIVE"
	long := strings.Repeat("ACGT", maxPackedBytes/4)
	tables := []string{"0123456789abcdefghijklmnopqrstuvwxyz", keywords, long}
	require.Equal(t, packedWords{keywords}, newPackedWords(tables, nil))
}
