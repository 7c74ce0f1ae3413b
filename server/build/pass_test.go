package build_test

import (
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build"
	"fizz/server/build/buildtest"
	"fizz/server/target/abi"
	"fizz/server/target/executor"
	"fizz/server/target/executor/executortest"
	"fizz/server/target/program"
	"fizz/server/target/trace"
)

var (
	ints  = executortest.Ints
	shown = executortest.Shown
)

// subject is a built program that is ready to run.
type subject struct {
	*program.Program
	t      *testing.T
	runner *executor.Executor
}

func open(t *testing.T, path string) subject {
	target := executortest.Load(t, path)
	return subject{target.Program, t, executortest.Start(t, target, executor.Auto)}
}

func (s subject) run(values ...int32) *trace.Result {
	return executortest.Run(s.t, s.runner, executortest.Batch(ints(values...)))[0]
}

// onLine returns the records of the sites on a line.
func (s subject) onLine(r *trace.Result, line int) []trace.Record {
	return slices.DeleteFunc(slices.Clone(r.Records), func(rec trace.Record) bool { return s.Sites[rec.Site].Line != line })
}

// hazards returns the line and the operands of each record of an unsigned hazard.
func (s subject) hazards(r *trace.Result) (found []string) {
	for _, record := range r.Records {
		if site := s.Sites[record.Site]; site.Role == abi.Hazard && site.Operands == trace.Unsigned {
			found = append(found, fmt.Sprintf("%d: %d %d", site.Line, record.Left, record.Right))
		}
	}
	return found
}

// withEveryPlugin runs a test for each LLVM whose plugin is built, on both widths.
func withEveryPlugin(t *testing.T, test func(t *testing.T, clang string, m32 bool)) {
	t.Parallel()
	plugins, err := filepath.Glob(filepath.Join(buildtest.Lib(), "fizz-llvm*.so"))
	require.NoError(t, err)
	require.NotEmpty(t, plugins)
	for _, plugin := range plugins {
		clang := strings.NewReplacer("fizz-llvm", "clang-", ".so", "").Replace(filepath.Base(plugin))
		for width, m32 := range map[string]bool{"32": true, "64": false} {
			t.Run(clang+"/"+width, func(t *testing.T) {
				t.Parallel()
				test(t, clang, m32)
			})
		}
	}
}

// A program that sets the rounding mode is never optimised.
const forcePlain = "\nint fesetround(int); void plain(void) { fesetround(0); }"

func inEveryTier(t *testing.T, source string, test func(*testing.T, subject)) {
	withEveryPlugin(t, func(t *testing.T, clang string, m32 bool) {
		for tier, suffix := range map[string]string{"optimised": "", "plain": forcePlain} {
			t.Run(tier, func(t *testing.T) {
				o := options(t, executortest.Prelude+source+suffix)
				o.Clang, o.M32 = clang, m32
				require.NoError(t, build.Run(t.Context(), o))
				require.Equal(t, tier == "plain", hasSymbol(t, o.Output, "task.plain"), "only optimising drops it")
				test(t, open(t, o.Output))
			})
		}
	})
}

const comparisons = `#include <stdbool.h>
float single = 1.5f; double real = -2.25; long double extended = 3; char text[8] = "fizz", cells[4];
bool odd(int x) { return x % 2; } bool (*oddness)(int) = odd; bool flag = true; char *wherever(char *);
int main(void) { int x = INT, r = 0; long long big = x * 4294967296LL + 1;
  r += x < -5;
  r += (unsigned)x >= 9u;
  r += big != 9007199254740993LL;
  r += (unsigned long long)big <= 3;
  r += single > 0.5f;
  r += real <= 1.0;
  r += extended == 1;
  r += &cells[3] > (char *)(long)x;
  r += (x ^ 1) == 3;
  r += flag;
  r += oddness(x);
  r += strcmp(text, "fuzzy");
  r += memcmp(text, "fig", 2);
  r += 100 / x;
  r += cells[x & 3];
  switch (x) { case 1: case 2: r++; break; case -7: r--; break; case 9: r = 0; }
#ifdef __SIZEOF_INT128__
  r += (__int128)x * ((__int128)1 << 70) < 1;
#endif
  typedef int lanes __attribute__((vector_size(16))); lanes mine = {x, 2, 3, 4}, theirs = {-7, 2, 3, 5};
  r += (mine == theirs)[0];
  unsigned five = -x - 2; char copy[40], *block = __builtin_malloc(five *
    12);
  __builtin_memcpy(copy + five, block, -x);
  block[five] = 1;
  __builtin_memset(wherever(copy), 0, five
    - 3);
  for (int i = 0; i < 2; i++) block[i] = 0;
  return r;
}
char *wherever(char *p) { return p; }`

func TestRecordsAreExact(t *testing.T) {
	inEveryTier(t, comparisons, func(t *testing.T, s subject) {
		signed := func(v int64) uint64 { return uint64(v) }
		r := s.run(-7)
		type want struct {
			operands    trace.Operands
			left        uint64
			predicate   trace.Predicate
			right       uint64
			holds, xors bool
		}
		for line, w := range map[int]want{
			5:  {trace.Signed, signed(-7), trace.Less, signed(-5), true, false},
			6:  {trace.Unsigned, 1<<32 - 7, trace.GreaterOrEqual, 9, true, false},
			7:  {trace.Signed, signed(-7<<32 + 1), trace.NotEqual, 1<<53 + 1, true, false},
			8:  {trace.Unsigned, signed(-7<<32 + 1), trace.LessOrEqual, 3, false, false},
			9:  {trace.Single, uint64(math.Float32bits(1.5)), trace.Greater, uint64(math.Float32bits(0.5)), true, false},
			10: {trace.Double, math.Float64bits(-2.25), trace.LessOrEqual, math.Float64bits(1), true, false},
			13: {trace.Signed, signed(-8), trace.Equal, 3, false, true},
			14: {trace.NoOperands, 1, trace.NotEqual, 0, true, true},
			15: {trace.NoOperands, 1, trace.NotEqual, 0, true, true},
			18: {trace.Signed, signed(-7), trace.Equal, 0, false, true},
			19: {trace.Signed, 1, trace.GreaterOrEqual, 4, false, true},
		} {
			records := s.onLine(r, line)
			require.Len(t, records, 1, "line %d", line)
			got := records[0]
			require.Equal(t, w, want{got.Operands, got.Left, got.Predicate, got.Right, got.Direction, got.Xor}, "line %d", line)
			require.Equal(t, line >= 18, s.Sites[got.Site].Role == abi.Fault, "line %d", line)
			require.EqualValues(t, 4, got.NBytes)
		}
		require.Regexp(t, `program\.c:5:10$`, s.Sites[s.onLine(r, 5)[0].Site].Location())

		extended := s.onLine(r, 11)[0]
		require.Equal(t, trace.Extended, extended.Operands)
		require.Equal(t, 2.0, extended.F)

		pointers := s.onLine(r, 12)[0]
		require.True(t, s.Sites[pointers.Site].Pointers)
		require.Equal(t, signed(-7)&(math.MaxUint64>>(64-s.Bits)), pointers.Right)

		for line, want := range map[int]string{16: `"fizz\x00\x00" "fuzzy\x00" false`, 17: `"fi" "fi" true`} {
			record := s.onLine(r, line)[0]
			left, right := r.Wide(&record)
			require.Equal(t, want, fmt.Sprintf("%q %q %v", left, right, record.Direction))
		}

		var cases []string
		for _, record := range s.onLine(r, 20) {
			cases = append(cases, fmt.Sprint(int64(record.Right), record.Direction))
		}
		require.Equal(t, []string{"1 false", "2 false", "-7 true"}, cases)

		vectors := s.onLine(r, 25)[0]
		mine, theirs := r.Wide(&vectors)
		require.Equal(t, [][]byte{ints(-7, 2, 3, 4), ints(-7, 2, 3, 5)}, [][]byte{mine, theirs})
		require.False(t, vectors.Direction)

		require.Empty(t, s.hazards(r), "only a batch that asks for them gets them")
		b := executortest.Batch(ints(-7))
		b.Hazards = true
		require.Equal(t, []string{
			"26: 5 357913941", "26: 60 2147483647", // the product, and the size of the block
			"28: 5 40", "28: 7 35", // the offset into the array, and the length against what is left
			"29: 5 60",                    // the offset into the block
			"31: 5 3", "30: 2 2147483647", // the difference, and the length for an unknown object
		}, s.hazards(executortest.Run(t, s.runner, b)[0]))

		if s.Bits == 64 {
			wide := s.onLine(r, 22)[0]
			left, _ := r.Wide(&wide)
			require.Equal(t, trace.WideSigned, wide.Operands)
			require.Equal(t, signed(-7<<6), binary.LittleEndian.Uint64(left[8:]))
			require.Equal(t, -7*math.Pow(2, 70), wide.F)
		}
	})
}

// From section 2 of the report: two inputs cover both comparisons, but not all branches.
func TestBranchOutcomesAndErrorDistances(t *testing.T) {
	const source = `int main(void) { int x = INT, y = INT;
		_Bool b1 = x == 1, b2 = y == 1;
		if (b1) {
		  if (b2) reach_error();
		} else if (b2) return 3;
		int both = x > 5 && y > 5; while (x > 8 && y > 8) x = 0; }`
	inEveryTier(t, source, func(t *testing.T, s subject) {
		covered := map[uint32]bool{}
		missing := func(inputs ...[]int32) (lines []int) {
			for _, input := range inputs {
				for _, hit := range s.run(input...).Hits {
					covered[s.OutcomeOf(hit.Slot)] = true
				}
			}
			for i := range uint32(2 * len(s.Sites)) {
				if site := s.Sites[i/2]; site.Line < 6 && site.Role != abi.Error && !covered[i] {
					require.True(t, site.Branches)
					lines = append(lines, site.Line)
				}
			}
			return lines
		}
		require.Equal(t, []int{4, 5}, missing([]int32{0, 0}, []int32{1, 1}))
		require.Empty(t, missing([]int32{0, 1}, []int32{1, 0}))

		// The loop's condition is a phi, which no Boolean instruction reports.
		require.True(t, slices.ContainsFunc(s.Sites, func(site program.Site) bool { return site.Role == abi.Branch }))

		r, distances := s.run(1, 0), s.ErrorDistances(s.Graph())
		for line, distance := range map[int]int{3: 1, 4: 0} {
			site := s.onLine(r, line)[0].Site
			require.Equal(t, []int{program.Unreachable, distance}, distances[2*site:2*site+2])
		}
	})
}

const calls = `int test(int x) { return x == 1; }
int down(int n) { return n > 0 ? down(n - 1) : 0; }
int (*indirect)(int) = test;
int main(void) { int x = INT;
  for (int i = 0; i < 2; i++) { test(x); test(x); indirect(x); indirect(x); }
  down(5); down(5);
  do {} while (0);
  if (x == 9) do {} while (1);
}`

func contexts(records []trace.Record) (list []uint32) {
	for _, record := range records {
		list = append(list, record.Context)
	}
	return list
}

func TestContexts(t *testing.T) {
	inEveryTier(t, calls, func(t *testing.T, s subject) {
		r := s.run(0)
		tests := contexts(s.onLine(r, 1))
		require.Equal(t, tests[:4], tests[4:], "a call keeps its context")
		require.Len(t, slices.Compact(slices.Sorted(slices.Values(tests))), 4, "each call has its own")
		require.Len(t, slices.Compact(contexts(s.onLine(r, 2))), 2, "a recursion has one")
		for _, record := range r.Records {
			slot := s.Sites[record.Site].Slot(record.Context, record.Direction)
			require.True(t, slices.ContainsFunc(r.Hits, func(hit trace.Hit) bool { return hit.Slot == slot }))
		}
		require.Equal(t, trace.StepLimit, s.run(9).Limit)
	})
}

func TestContextSurvivesLongjmp(t *testing.T) {
	const source = `int test(int x) { return x == 1; }
		#include <setjmp.h>
		jmp_buf back;
		void leave(int n) { if (n) leave(n - 1); longjmp(back, 1); }
		int main(void) { int x = INT; if (!setjmp(back) && x) leave(x); return test(x); }`
	withEveryPlugin(t, func(t *testing.T, clang string, m32 bool) {
		o := options(t, executortest.Prelude+source)
		o.Clang, o.M32 = clang, m32
		require.NoError(t, build.Run(t.Context(), o))
		s := open(t, o.Output)
		require.Equal(t, s.onLine(s.run(0), 1)[0].ID, s.onLine(s.run(5), 1)[0].ID)
	})
}

func TestUndefinedBehaviourIsThatOfPlainCode(t *testing.T) {
	const source = `extern long jiffies; int kernel_call(int);
		int main(void) { int x = INT, y = INT, unset, *null = 0;
		  SHOW(x + 1 > x); SHOW(1 << y); SHOW(unset); SHOW(jiffies + kernel_call(x));
		  int dead = x / y;
		  if (y == 1) dead = *null;
		}`
	inEveryTier(t, source, func(t *testing.T, s subject) {
		r := s.run(math.MaxInt32, 33)
		require.Equal(t, trace.Normal, r.Ending)
		require.Equal(t, []int64{0, 2, 0, 0}, shown(r))
		require.True(t, s.Needs.None(), "stubs need no fork")
		require.Equal(t, int(syscall.SIGFPE), s.run(1, 0).Signal)
		require.Equal(t, int(syscall.SIGFPE), s.run(math.MinInt32, -1).Signal)
		require.Equal(t, int(syscall.SIGSEGV), s.run(1, 1).Signal)
	})
}

func hasSymbol(t *testing.T, path, name string) bool {
	file, err := elf.Open(path)
	require.NoError(t, err)
	defer file.Close()
	symbols, err := file.Symbols()
	require.NoError(t, err)
	return slices.ContainsFunc(symbols, func(s elf.Symbol) bool { return s.Name == name })
}
