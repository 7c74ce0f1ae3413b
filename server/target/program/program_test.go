package program

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/abi"
)

// Block 1 branches to 2 or 3. Block 3 calls a function, whose block 5 branches to its return, 6, or
// to a dead end, 7. The caller goes on to the error in block 4.
const oneModule = `{"verifier":true,"variables":1,"needs":{"outside":["read","helper"],"provides":[]},"files":["a.c"],
	"paths":["/src/a.c"],"checksums":[""],"definitions":[{"function":0,"name":"main","file":0,"reports":[[1,9,3]]}],
	"function_names":["main","check"],
	"function_sites":[2,1],"function_copies":[1,2],"site_kinds":[66048,3,66048],"site_files":[0,0,0],
	"site_lines":[1,2,3],"site_columns":[4,5,6],"site_blocks":[1,4,5],"site_targets":[2,3,4,4,7,6],
	"site_operands":[518,0,0],"site_decisions":[1,0,2],"integers":[-1],"doubles":[4607182418800017408],
	"block_ranges":[0,1,1,1,1, 0,1,2,1,4, 0,0,0,0,0, 0,0,0,0,0, 0,2,5,2,5, 0,3,1,3,6, 0,0,0,0,0, 0,0,0,0,0],
	"course":[0,1,10, 0,10,5, 0, 0,3, 0,18,13, 0,26,21, 0, 0],
	"graph":{"symbols":[11,22],"types":["v"],"function_blocks":[5,3],"function_types":[0,0],"definitions":[0,0,0,1,1,0],
	"edges":[0,1,1,2,1,3,3,4,5,6,5,7],"exits":[6],"calls":[3,1],"indirect_calls":[],"references":[],"stored":[],"starts":[0]}}`

var hello = abi.Hello{Bits: 64, Sites: 3, Slots: 8}

func TestParseCombinesModules(t *testing.T) {
	second := strings.Replace(oneModule, `"provides":[]`, `"provides":["helper"]`, 1)
	p, err := Parse([]byte(oneModule+second), abi.Hello{Sites: 6, Slots: 16})
	require.NoError(t, err)
	require.Equal(t, []Symbol{{"read", abi.ReadsInput}}, p.Needs.Outside)
	require.Equal(t, []float64{1, 1}, p.Floats)
	require.Equal(t, 2, p.StateVariables)
	require.Equal(t, "a.c:3:6", p.Sites[5].Location())
	require.Equal(t, "/src/a.c", p.Sites[5].Path)
	require.Equal(t, "check", p.Sites[5].Function)
	require.EqualValues(t, 15, p.Sites[5].Slot(3, true))
	require.EqualValues(t, 12, p.Sites[5].Slot(2, false))
	require.EqualValues(t, 5, p.SiteOf(15))
	require.EqualValues(t, 11, p.OutcomeOf(15))
	require.Equal(t, p.ErrorDistances(p.Graph())[:6], p.ErrorDistances(p.Graph())[6:])
	require.Equal(t, []Decision{{[]int{0}}, {[]int{2}}, {[]int{3}}, {[]int{5}}}, p.Decisions)
}

func TestCourseHasAStepForEachSiteAndCall(t *testing.T) {
	p, err := Parse([]byte(oneModule), hello)
	require.NoError(t, err)
	c := p.Course()
	require.Equal(t, Step{Path: "/src/a.c", Lines: []int{1}, Site: 0, Targets: []int{2, 3}}, c.Steps[1])
	require.Equal(t, Step{Site: NoSite, Callees: []int{1}, Next: []int{4}}, c.Steps[3])
	require.Equal(t, []any{true, 6, true}, []any{c.Functions[0].Starts, c.Functions[1].Entry, c.Steps[7].Returns})
}

func TestErrorDistancesFollowReturns(t *testing.T) {
	p, err := Parse([]byte(oneModule), hello)
	require.NoError(t, err)
	require.Equal(t, []int{Unreachable, 1, 0, 0, Unreachable, 2}, p.ErrorDistances(p.Graph()))
}

func TestRunsNarrowAnIndirectCall(t *testing.T) {
	indirect := strings.NewReplacer(`"calls":[3,1]`, `"calls":[]`, `"indirect_calls":[]`, `"indirect_calls":[3,0]`, `"stored":[]`, `"stored":[1]`,
		` 0,3, `, ` 0,4, `)
	p, err := Parse([]byte(indirect.Replace(oneModule)), hello)
	require.NoError(t, err)
	callsCheck := func(covered ...uint32) bool {
		g := p.NarrowedGraph(p.Visited(func(outcome uint32) bool { return slices.Contains(covered, outcome) }))
		outgoing := g.Outgoing()
		return slices.ContainsFunc(outgoing[3], func(e Edge) bool {
			return slices.Contains(outgoing[e.To], Edge{e.To, 5, Call, true})
		})
	}
	require.True(t, callsCheck(0), "the call has not been made")
	require.False(t, callsCheck(1), "it has been made, and went elsewhere")
	require.True(t, callsCheck(1, 4), "it has been made, and check has run")
}

func TestParseRefusesATableWithTooManyLinks(t *testing.T) {
	table := strings.NewReplacer(
		`"exits":[6]`, `"exits":[6`+strings.Repeat(",6", 20_000)+`]`,
		`"calls":[3,1]`, `"calls":[3,1`+strings.Repeat(",3,1", 20_000)+`]`,
	).Replace(oneModule)
	_, err := Parse([]byte(table), hello)
	require.ErrorIs(t, err, errDamaged)
}

func TestParseRefusesDamage(t *testing.T) {
	for _, change := range [][2]string{
		{`[0]}}`, `[0]}`}, {`"variables":1`, `"variables":-1`}, {`["a.c"]`, `[]`}, {`[2,1]`, `[2,2]`},
		{`[1,2]`, `[1,0]`}, {`[1,2]`, `[1,1]`}, {`[1,2]`, `[1]`}, {`[1,2]`, `[1,4294967295]`},
		{`,3,66048]`, `,9,66048]`}, {`,3,66048]`, `,3,589824]`}, {`[1,2,3]`, `[1,2]`}, {`7,6]`, `7,8]`},
		{`[5,3]`, `[5,4000000000]`}, {`[5,3]`, `[8,0]`}, {`5,7]`, `5]`}, {`[3,1]`, `[3,2]`}, {`[1,0,2]`, `[1,0,4]`}, {oneModule, ``},
		{`"function":0`, `"function":2`}, {`1,1,0]`, `1,1,3]`}, {`["v"]`, `[]`}, {`"exits":[6]`, `"exits":[8]`},
		{`"file":0`, `"file":1`}, {`[""]`, `["",""]`}, {`["/src/a.c"]`, `[]`}, {`"main",`, ``}, {`,3,66048]`, `,3,100663296]`},
	} {
		_, err := Parse([]byte(strings.Replace(oneModule, change[0], change[1], 1)), hello)
		require.ErrorIs(t, err, errDamaged, change)
	}
}

func TestWhatParseAcceptsIsUsable(t *testing.T) {
	const alphabet = `0123456789,-[]"`
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		damaged := []byte(oneModule)
		damaged[random.IntN(len(damaged))] = alphabet[random.IntN(len(alphabet))]
		p, err := Parse(damaged, hello)
		if err != nil {
			continue
		}
		accepted++
		visited := p.Visited(func(outcome uint32) bool { return outcome%2 == 1 })
		require.Len(t, p.ErrorDistances(p.NarrowedGraph(visited)), 2*hello.Sites)
		require.NotPanics(t, func() { p.Course() })
		for i, site := range p.Sites {
			require.EqualValues(t, i, p.SiteOf(site.Slot(random.Uint32(), true)))
		}
	}
	require.Greater(t, accepted, 100)
}
