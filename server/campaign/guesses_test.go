package campaign_test

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/campaign"
)

// driver follows an uninitialised pointer, and then tests an uninitialised number. Where a validator
// builds it, the two macros stand for what is left on the stack.
const driver = `struct device { struct device *parent; void (*wake)(void); int id; };
struct device spare = {&spare};
static void probe(struct device *d) {
  if (d->wake) d->wake();
  volatile int id = d->parent->id;
  if (__VERIFIER_nondet_int() == 7001) ARM; else ARM;
}
int main(void) {
  struct device *device POINTER;
  int status NUMBER;
  if (__VERIFIER_nondet_int() == 5) { ARM; probe(device); return 0; } else ARM;
  if (status < 0) { ARM; if (__VERIFIER_nondet_int() == 31337) ARM; else ARM; }
  return 0;
}`

func armsCovered(t *testing.T, r result, pointer, number string) int {
	covered := map[string]bool{}
	for _, each := range validate(t, r, "#define POINTER ="+pointer+"\n#define NUMBER ="+number+"\n"+driver) {
		maps.Copy(covered, each.marks)
	}
	return len(covered)
}

func TestSuiteServesWhateverUnsetLocalsHold(t *testing.T) {
	t.Parallel()
	o := options(source(t, silentArms+"#define POINTER\n#define NUMBER\n"+driver), campaign.Auto, 60_000)
	r := run(t, o)
	require.Equal(t, 2, r.Coverage.BranchesCovered, "only the first branch of main is certain")
	require.GreaterOrEqual(t, r.Uncertain, 7)
	require.Zero(t, r.Unconfirmed)
	require.Equal(t, o.MaxExecs, r.Executions)
	require.Equal(t, 2, armsCovered(t, r, "0", "0"))
	require.Equal(t, 7, armsCovered(t, r, "&spare", "-12"))

	o.MaxExecs = 10 // too few to find the spare tests again
	resumed := runIn(t.Context(), t, r.folder, o)
	require.Equal(t, r.Coverage, resumed.Coverage)
	require.Equal(t, r.Uncertain, resumed.Uncertain)
	require.Equal(t, 7, armsCovered(t, resumed, "&spare", "-12"))

	o.Without, o.MaxExecs = []string{"guesses"}, 1000
	require.Zero(t, run(t, o).Uncertain)
}

func TestUnsetLocalThatChangesNothingCostsNoTests(t *testing.T) {
	t.Parallel()
	r := run(t, options(source(t, `int main(void) {
	  int unset;
	  volatile int copy = unset;
	  if (__VERIFIER_nondet_int() == 5) return 1;
	  return 0;
	}`), campaign.Auto, 1000))
	require.Equal(t, []int{2, 2, 0}, []int{r.Coverage.BranchesCovered, r.Tests, r.Uncertain})
	require.Empty(t, r.Findings)
}
