package auto

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

const harness = `
#include <stdint.h>
#include <string.h>
#define HARNESS int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
#define BE32(p) ((uint32_t)(p)[0] << 24 | (p)[1] << 16 | (p)[2] << 8 | (p)[3])
`

// Each harness is solved with its technique, and not without it.
func TestTechniquesForUntypedInputs(t *testing.T) {
	blind := []string{nameSolver, nameDistances, nameConstants}
	for technique, c := range map[string]struct {
		source     string
		others     []string // that could solve it too
		executions uint64
	}{
		// A signature, a length that must fit, a field with an offset, and a number in text.
		nameHints: {`HARNESS {
			const uint8_t *end = data + size;
			if (size < 40 || memcmp(data, "chunk", 5) || BE32(data + 5) - 12 != 0x51f3a9c7) return 0;
			uint32_t length = BE32(data + 9);
			if (length == 0 || data + 13 + length + 8 > end) return 0;
			uint64_t tail;
			memcpy(&tail, data + 13 + length, 8);
			if (tail == 0x1122334455667788) reach_error();
			return 0;
		}`, blind, 60_000},
		// Every test of a byte is covered long before one input has all the words.
		nameSpelling: {`static int has(const uint8_t *data, const char *word) {
			for (int i = 0; word[i]; i++) if (data[i] != word[i]) return 0;
			return 1;
		}
		HARNESS {
			static const char *const words[] = {"quixotically", "zygomorphous", "jawbreakings"};
			if (size < 36) return 0;
			int all = 1;
			for (int i = 0; i < 3; i++) all &= has(data + 12 * i, words[i]);
			if (all) reach_error();
			return 0;
		}`, append([]string{nameTokens}, blind...), 60_000},
		// No branch tells the 65th item from the 300th, which is written past the stack's end.
		nameHazards: {`typedef void (*action)(void);
		static void nothing(void) {}
		static void fail(void) { reach_error(); }
		static struct { action stack[300], after[2000]; } memory;
		struct machine { action *stack; int top; };
		HARNESS {
			struct machine m = {memory.stack};
			memory.after[0] = nothing;
			for (size_t i = 0; i + 2 < size && data[i] == '(' && data[i + 1] == 'x' && data[i + 2] == ','; i += 3)
				m.stack[m.top++] = fail;
			memory.after[0]();
			return 0;
		}`, nil, 60_000},
		"length": {`HARNESS {
			if (size * 7 + 3 == 21010) reach_error();
			return 0;
		}`, []string{nameDistances, nameStructure, nameHints}, 5000},
		nameCustom: {`size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
			for (int i = 0; i < 16; i++) data[i] = (seed & 3) + 77 * i;
			return 16;
		}
		HARNESS {
			unsigned wrong = size ^ 16;
			for (size_t i = 0; i < size; i++) wrong |= data[i] ^ (uint8_t)(2 + 77 * i);
			if ((uint64_t)wrong - 1 >> 63) reach_error();
			return 0;
		}`, blind, 20_000},
	} {
		t.Run(technique, func(t *testing.T) {
			t.Parallel()
			without := append(slices.Clone(c.others), technique)
			require.True(t, run(t, harness+c.source, c.executions, Options{Seed: 1, Without: c.others}, nil))
			require.False(t, run(t, harness+c.source, c.executions, Options{Seed: 1, Without: without}, nil))
		})
	}
}

func TestSolvesComparisonsOfVectorsAndOfWords(t *testing.T) {
	t.Parallel()
	const source = harness + `#include <emmintrin.h>
	HARNESS {
		if (size < 48) return 0;
		__m128i tag = _mm_set_epi32(0x19c47e02, 0x6b3ad591, 0x48e7102f, 0x7305acd6);
		if (_mm_movemask_epi8(_mm_cmpeq_epi8(_mm_loadu_si128((const __m128i *)data), tag)) != 0xffff) return 0;
		unsigned __int128 wide;
		uint64_t words[2];
		memcpy(&wide, data + 16, 16);
		memcpy(words, data + 32, 16);
		if (wide != ((unsigned __int128)0x5be0cd19137e2179 << 64 | 0x1f83d9abfb41bd6b)) return 0;
		if (((words[0] ^ 0x6a09e667f3bcc908) | (words[1] ^ 0xbb67ae8584caa73b)) == 0) reach_error();
		return 0;
	}`
	require.True(t, run(t, source, 100_000, Options{Seed: 1}, nil))
}

func TestUsesTheDictionary(t *testing.T) {
	const source = harness + `HARNESS {
		uint32_t hash = 2166136261u;
		for (size_t i = 0; i < size; i++) hash = (hash ^ data[i]) * 16777619 ^ hash >> 13;
		if (hash == 0xd61be431) reach_error(); // "open sesame"
		return 0;
	}`
	t.Parallel()
	words := [][]byte{[]byte("open "), []byte("sesame")}
	require.True(t, run(t, source, 100_000, Options{Dictionary: words}, nil))
	require.False(t, run(t, source, 100_000, Options{}, nil))
}

func TestTrimsAnInputToWhatItsGainNeeds(t *testing.T) {
	t.Parallel()
	const source = harness + `volatile int sink;
	HARNESS {
		if (size < 3) return 0;
		for (int i = 0; i < data[0] * 256; i++) sink++;
		if (data[1] == 'o' && data[2] == 'k') sink = 0;
		return 0;
	}`
	seed := append([]byte("\xffok"), make([]byte, 2000)...)
	imports, trimmed := [][]byte{seed}, false
	o := Options{Without: []string{nameSolver, nameHints}, Imports: func() (next [][]byte) {
		next, imports = imports, nil
		return next
	}}
	run(t, source, 30_000, o, func(s *Search) {
		trimmed = trimmed || slices.ContainsFunc(s.corpus.kept, func(e *entry) bool {
			return len(e.Input) == 3 && string(e.Input[1:]) == "ok" && e.steps <= cheapRun
		})
	})
	require.True(t, trimmed)
}

func TestWeighsAnOutcomeByTheCodeBehindIt(t *testing.T) {
	t.Parallel()
	const source = harness + `volatile int sink;
	#define STEP(i) if (sink == i) sink++;
	static void decode(void) { STEP(1) STEP(2) STEP(3) STEP(4) STEP(5) STEP(6) STEP(7) STEP(8) }
	HARNESS {
		if (size == 100000) return 0;
		if (size == 100001) decode();
		return 0;
	}`
	var behind []int32
	run(t, source, 1000, Options{}, func(s *Search) {
		s.frontier.survey()
		behind = behind[:0]
		for _, slot := range s.frontier.slots {
			behind = append(behind, s.frontier.prospects.behind[s.program.OutcomeOf(slot^1)])
		}
	})
	require.Len(t, behind, 2)
	require.LessOrEqual(t, behind[0], int32(2))
	require.GreaterOrEqual(t, behind[1], int32(16))
}

func TestSearchesDivideTheConditions(t *testing.T) {
	t.Parallel()
	const source = harness + `HARNESS { return (size == 100000) + (size == 100001) + (size == 100002) + (size == 100003); }`
	run(t, source, 100, Options{Without: []string{nameSolver}}, func(s *Search) {
		first := map[uint32]int{}
		for index := range 2 {
			s.frontier.share(index, 2)
			for _, e := range s.frontier.unsolved {
				if e.rank == s.frontier.unsolved[0].rank {
					first[e.slot]++
				}
			}
		}
		require.Len(t, first, 4)
		for _, searches := range first {
			require.Equal(t, 1, searches)
		}
	})
}
