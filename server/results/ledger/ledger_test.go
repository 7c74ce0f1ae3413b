package ledger

import (
	"encoding/binary"
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
	"fizz/server/search/coverage"
	"fizz/server/target/abi"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

// nest is a program of n nested ifs. Site i is in block i, and leads to the next block or to the last.
func nest(t testing.TB, n int) *program.Program {
	var kinds, lines, blocks, targets, edges, course []int
	for i := range n {
		kinds = append(kinds, abi.SiteBranches<<8|int(trace.Signed)<<16|int(trace.Less)<<24)
		lines, targets = append(lines, i+1), append(targets, n+1, i+1)
		blocks, edges = append(blocks, i), append(edges, i, i+1, i, n+1)
		course = append(course, 0, i<<3|5) // a block, and its site
	}
	table, err := json.Marshal(map[string]any{
		"files": []string{"p.c"}, "paths": []string{"/gone/p.c"}, "function_names": []string{"main"},
		"function_sites": []int{n}, "function_copies": []int{1}, "site_kinds": kinds, "site_files": make([]int, n),
		"site_lines": lines, "site_columns": lines, "site_blocks": blocks, "site_targets": targets,
		"site_operands": make([]int, n), "site_decisions": make([]int, n), "block_ranges": make([]int, 5*(n+2)),
		"course": append(course, 0, 0),
		"graph":  map[string]any{"types": []string{"v"}, "function_blocks": []int{n + 2}, "function_types": []int{0}, "edges": edges},
	})
	require.NoError(t, err)
	p, err := program.Parse(table, abi.Hello{Bits: 64, Sites: n, Slots: 2 * n})
	require.NoError(t, err)
	return p
}

// below tells the ledger of a run in which the first site is true, and the second finds x < 100 false.
func below(l *Ledger, analysis string, x uint32) {
	l.Observe(analysis, &trace.Result{
		Input: binary.LittleEndian.AppendUint32(nil, x), Values: []trace.Value{{Type: trace.Int32}},
		Approaches: []trace.Approach{{Slot: 2, Operands: trace.Signed, Left: uint64(x), Right: 100}},
	}, &coverage.Gain{Features: coverage.Features{coverage.Slots: {1, 2}, coverage.Outcomes: {1, 2}}})
}

func save(t testing.TB, l *Ledger, dir *output.Dir, final bool) {
	covered := make([]bool, len(l.entries))
	covered[1], covered[2] = true, true
	require.NoError(t, l.Save(dir, &Campaign{
		File: func() *output.Ledger { return &output.Ledger{} }, Covered: covered,
		Tests: []Test{{Goals: []uint32{1}}, {Goals: []uint32{1, 2}}},
	}, final))
}

func folder(t testing.TB) *output.Dir {
	dir, err := output.Create(t.TempDir(), false)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, dir.Close()) })
	return dir
}

func sitesIn(t *testing.T, dir *output.Dir) []output.LedgerSite {
	file, err := output.ReadLedger(dir.Path())
	require.NoError(t, err)
	return file.Sites
}

func TestKeepsTheFirstAndTheClosestAcrossAResume(t *testing.T) {
	p, dir := nest(t, 4), folder(t)
	l := New(p)
	below(l, "first", 500)
	save(t, l, dir, false)
	below(l, "second", 104)
	below(l, "third", 200)
	l.Tried(3, 70)
	save(t, l, dir, false)

	resumed := New(p)
	below(resumed, "corpus", 500)
	resumed.Tried(3, 30)
	for _, attempts := range []uint32{1, 2} {
		sites := sitesIn(t, dir)
		won, missed := sites[1].Outcomes[0], sites[1].Outcomes[1]
		require.Equal(t, []any{"first", 2, 1}, []any{won.Analysis, won.Test, sites[0].Outcomes[1].Test})
		require.Equal(t, []any{"second", byte(104), attempts}, []any{missed.Analysis, missed.Left[0], missed.Attempts})
		require.Equal(t, []int{0, 0, 1 + 3, 1 + 3}, []int{sites[0].Guard, sites[1].Guard, sites[2].Guard, sites[3].Guard})
		save(t, resumed, dir, true)
	}
}

func TestWritesOnlyWhatChanged(t *testing.T) {
	l, dir := New(nest(t, 2)), folder(t)
	save(t, l, dir, false)
	require.NoError(t, dir.WriteLedger(&output.Ledger{}))
	save(t, l, dir, false)
	require.Empty(t, sitesIn(t, dir))
	below(l, "first", 500)
	save(t, l, dir, false)
	require.Len(t, sitesIn(t, dir), 2)
}

func BenchmarkSave100000Sites(b *testing.B) {
	l, dir := New(nest(b, 100_000)), folder(b)
	for b.Loop() {
		save(b, l, dir, true)
	}
}
