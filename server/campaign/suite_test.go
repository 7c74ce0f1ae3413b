package campaign_test

import (
	"encoding/xml"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/build/buildtest"
	"fizz/server/campaign"
)

// Programs mark each arm of each branch. Only the validator's build prints the marks.
const (
	silentArms = "#define ARM (void)0\n"
	validator  = `#include <stdio.h>
#define ARM dprintf(1, "%d\n", __COUNTER__)
int __VERIFIER_nondet_int(void) { int x; if (scanf("%d", &x) != 1) exit(0); return x; }
void reach_error(void) { dprintf(1, "error\n"); }
`
)

// replay is what one test did in a build without fizz.
type replay struct {
	marks   map[string]bool
	crashed bool
}

// validate checks the suite's format, and replays its tests in order.
func validate(t *testing.T, r result, text string) (replays []replay) {
	t.Helper()
	plain := filepath.Join(t.TempDir(), "plain")
	file := buildtest.File(t, "plain.c", prelude+validator+text)
	log, err := exec.CommandContext(t.Context(), "clang", "-w", "-o", plain, file).CombinedOutput()
	require.NoError(t, err, "%s", log)

	names := r.list(t, "test-suite")
	require.Equal(t, "metadata.xml", names[0])
	require.Len(t, names[1:], r.Tests)
	for _, name := range names[1:] {
		data := r.read(t, "test-suite", name)
		require.Regexp(t, `^<\?xml .*\n<!DOCTYPE testcase `, string(data))
		var test struct {
			CoversError bool     `xml:"coversError,attr"`
			Inputs      []string `xml:"input"`
		}
		require.NoError(t, xml.Unmarshal(data, &test))
		cmd := exec.CommandContext(t.Context(), plain)
		cmd.Dir, cmd.Stdin = t.TempDir(), strings.NewReader(strings.Join(test.Inputs, " "))
		out, err := cmd.Output()
		marks := map[string]bool{}
		for mark := range strings.FieldsSeq(string(out)) {
			marks[mark] = true
		}
		require.Equal(t, test.CoversError, marks["error"], name)
		replays = append(replays, replay{marks, err != nil})
	}
	return replays
}

const arms = `int main(void) {
  int a = __VERIFIER_nondet_int(), b = __VERIFIER_nondet_int(), c = __VERIFIER_nondet_int();
  if (a == 4) { ARM; if (b == -99999) { ARM; reach_error(); } else ARM; return 0; } else ARM;
  if (a > 1000) ARM; else ARM;
  if (b < -5) ARM; else ARM;
  if (c == 123456) ARM; else ARM;
  if ((c & 1) == 2) ARM; else ARM;
  return 0;
}`

func TestSuiteHasWhatTheSummaryClaims(t *testing.T) {
	t.Parallel()
	target := source(t, silentArms+arms)
	forStrategies(t, func(t *testing.T, strategy campaign.Strategy) {
		r := run(t, options(target, strategy, 200_000))
		replays := validate(t, r, arms)
		covered, most := map[string]bool{}, len(replays[0].marks)
		for i, each := range replays {
			before := len(covered)
			maps.Copy(covered, each.marks)
			gain := len(covered) - before
			require.Positive(t, gain, "test %d is redundant", i)
			require.LessOrEqual(t, gain, most, "test %d is better than the one before", i)
			most = gain
		}
		require.True(t, r.ErrorReached && covered["error"])
		delete(covered, "error")
		require.Len(t, covered, 11)
		require.Equal(t, "11/12", fmt.Sprint(r.Coverage.BranchesCovered, "/", r.Coverage.Branches))

		var metadata struct {
			Specification string `xml:"specification"`
			Hash          string `xml:"programhash"`
		}
		require.NoError(t, xml.Unmarshal(r.read(t, "test-suite", "metadata.xml"), &metadata))
		require.Contains(t, metadata.Specification, "@DECISIONEDGE")
		require.Len(t, metadata.Hash, 64)
	})
}

func TestErrorComesFirstWhenItIsTheGoal(t *testing.T) {
	t.Parallel()
	o := options(source(t, silentArms+arms), campaign.Auto, 200_000)
	o.Goal = campaign.Error
	r := solve(t, o)
	require.True(t, validate(t, r, arms)[0].marks["error"])
	require.Contains(t, string(r.read(t, "test-suite", "metadata.xml")), "@CALL(reach_error)")
}

func TestCrashesLeaveCleanTests(t *testing.T) {
	t.Parallel()
	for name, text := range map[string]string{
		"cut short": `int main(void) {
		  if (__VERIFIER_nondet_int() == 4) ARM; else ARM;
		  *(volatile int *)0 = __VERIFIER_nondet_int();
		}`,
		// The first run crashes, and the clean one differs from it only in the loop's count.
		"replaced": `int main(void) {
		  int x = __VERIFIER_nondet_int() & 1, i = 0;
		  for (;;) if (i++ <= x) ARM; else { ARM; break; }
		  volatile int *places[] = {0, &i};
		  *places[x] = 0;
		}`,
	} {
		parallel(t, name, func(t *testing.T) {
			r := run(t, options(source(t, silentArms+text), campaign.Paper, 1000))
			require.Len(t, r.Findings, 1)
			covered := map[string]bool{}
			for _, each := range validate(t, r, text) {
				require.False(t, each.crashed)
				maps.Copy(covered, each.marks)
			}
			require.Len(t, covered, 2)
		})
	}
}

func TestTaskWithoutInputHasSuite(t *testing.T) {
	t.Parallel()
	const text = `int main(void) { reach_error(); return 0; }`
	o := options(source(t, text), campaign.Auto, 100)
	o.Task = true
	replays := validate(t, run(t, o), text)
	require.Equal(t, []replay{{marks: map[string]bool{"error": true}}}, replays)
}

func TestTaskThatReadsStandardInputHasSuite(t *testing.T) {
	t.Parallel()
	r := run(t, options(source(t, `int getchar(void);
	  int main(void) { if (getchar() == 'x') reach_error(); return 0; }`), campaign.Auto, 1000))
	require.Equal(t, "stdin", r.Input)
	require.Len(t, r.list(t, "test-suite"), 1+r.Tests)
	require.Positive(t, r.Tests)
}
