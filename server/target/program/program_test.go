package program

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/target/abi"
)

// Node 1 branches to 2 or 3. Node 3 calls a function, whose node 4 branches to its return, 5, or
// to a dead end, 6. The caller goes on to the error in node 7.
const module = `{"verifier":true,"variables":1,"needs":{"outside":["read","helper"],"provides":[]},"files":["a.c"],
	"paths":["/src/a.c"],"checksums":[""],"definitions":[{"name":"main","file":0,"reports":[[1,9,3]]}],
	"function_names":["main","check"],
	"function_sites":[2,1],"function_copies":[1,2],"site_kinds":[66048,3,66048],"site_files":[0,0,0],
	"site_lines":[1,2,3],"site_columns":[4,5,6],"site_targets":[2,3,7,7,6,5],"integers":[-1],
	"doubles":[4607182418800017408],"nodes":8,"edges":[1,2,1,3,3,4,4,5,4,6,3,7],"returns":[5,3]}`

var hello = abi.Hello{Bits: 64, Sites: 3, Slots: 8}

func TestParseCombinesModules(t *testing.T) {
	second := strings.Replace(module, `"provides":[]`, `"provides":["helper"]`, 1)
	p, err := Parse([]byte(module+second), abi.Hello{Sites: 6, Slots: 16})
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
	require.Equal(t, p.ErrorDistances()[:6], p.ErrorDistances()[6:])
}

func TestErrorDistancesFollowReturns(t *testing.T) {
	p, err := Parse([]byte(module), hello)
	require.NoError(t, err)
	require.Equal(t, []int{Unreachable, 1, 0, 0, Unreachable, 2}, p.ErrorDistances())
}

func TestParseRefusesDamage(t *testing.T) {
	for _, change := range [][2]string{
		{`3]}`, `3]`}, {`"variables":1`, `"variables":-1`}, {`["a.c"]`, `[]`}, {`[2,1]`, `[2,2]`},
		{`[1,2]`, `[1,0]`}, {`[1,2]`, `[1,1]`}, {`[1,2]`, `[1]`}, {`[1,2]`, `[1,4294967295]`},
		{`,3,66048]`, `,5,66048]`}, {`,3,66048]`, `,3,589824]`}, {`[1,2,3]`, `[1,2]`}, {`6,5]`, `6,8]`},
		{`"nodes":8`, `"nodes":4000000000`}, {`3,7]`, `3]`}, {`[5,3]`, `[5,8]`}, {module, ``},
		{`"file":0`, `"file":1`}, {`[""]`, `["",""]`}, {`["/src/a.c"]`, `[]`}, {`"main",`, ``}, {`,3,66048]`, `,3,100663296]`},
	} {
		_, err := Parse([]byte(strings.Replace(module, change[0], change[1], 1)), hello)
		require.ErrorIs(t, err, errDamaged, change)
	}
}

func TestWhatParseAcceptsIsUsable(t *testing.T) {
	const alphabet = `0123456789,-[]"`
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		damaged := []byte(module)
		damaged[random.IntN(len(damaged))] = alphabet[random.IntN(len(alphabet))]
		p, err := Parse(damaged, hello)
		if err != nil {
			continue
		}
		accepted++
		require.Len(t, p.ErrorDistances(), 2*hello.Sites)
		for i, site := range p.Sites {
			require.EqualValues(t, i, p.SiteOf(site.Slot(random.Uint32(), true)))
		}
	}
	require.Greater(t, accepted, 100)
}
