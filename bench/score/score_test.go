package score

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"fizz/bench/harness"
	"fizz/bench/task"
)

const declarations = `
int __VERIFIER_nondet_int(void);
long __VERIFIER_nondet_long(void);
_Bool __VERIFIER_nondet_bool(void);
float __VERIFIER_nondet_float(void);
void reach_error(void) {}
`

func build(t *testing.T, m32 bool, source string) Scorer {
	t.Helper()
	t.Parallel()
	path := filepath.Join(t.TempDir(), "task.c")
	require.NoError(t, os.WriteFile(path, []byte(declarations+source), 0o644))
	scorer, err := New(t.Context(), harness.Cache(t.TempDir()), task.Task{Path: path, M32: m32})
	require.NoError(t, err)
	return scorer
}

func replay(t *testing.T, scorer Scorer, tests ...Test) Score {
	t.Helper()
	s, err := scorer.Score(t.Context(), tests)
	require.NoError(t, err)
	return s
}

func text(values ...string) Test {
	test := Test{Text: true}
	for _, value := range values {
		test.Data = append(test.Data, value+"\x00"...)
	}
	return test
}

func TestSwitchHasAGoalForEachDestination(t *testing.T) {
	scorer := build(t, false, `int main(void) {
		switch (__VERIFIER_nondet_int()) { case 1: case 2: return 1; case -3: return 2; default: return 3; }
	}`)
	assert.Equal(t, 3, scorer.Goals)
	assert.Len(t, replay(t, scorer, text("1"), text("2")).Found, 1)
	assert.Len(t, replay(t, scorer, text("2"), text("-3"), text("9")).Found, 3)
}

func TestTextEndsWithItsValuesAndRawIsPadded(t *testing.T) {
	scorer := build(t, false, `int main(void) {
		if (__VERIFIER_nondet_bool() && __VERIFIER_nondet_float() == 0) reach_error();
	}`)
	assert.Equal(t, Score{Found: []float64{0}, Tests: 1}, replay(t, scorer, text("1")))
	assert.False(t, replay(t, scorer, text("1", "nan")).ErrorReached)
	assert.Empty(t, replay(t, scorer, text("0x1", "0")).Found)
	assert.True(t, replay(t, scorer, text("2", "-0.0")).ErrorReached)
	assert.True(t, replay(t, scorer, Test{Data: []byte{3}}).ErrorReached)
	assert.False(t, replay(t, scorer, Test{Data: []byte{2}}).ErrorReached, "a raw bool is its low bit")
}

func TestLongHasTheTasksWidth(t *testing.T) {
	scorer := build(t, true, `int main(void) {
		if (__VERIFIER_nondet_long() == -1 && __VERIFIER_nondet_long() == 5) reach_error();
	}`)
	assert.True(t, replay(t, scorer, Test{Data: []byte{255, 255, 255, 255, 5}}).ErrorReached)
}

func TestCrashesAndHangsCountAndEndOneTest(t *testing.T) {
	scorer := build(t, false, `int read(void) { return 0; } int write(void) { return 0; }
	int main(void) {
		int x = __VERIFIER_nondet_int();
		if (x == 1) *(volatile int *)0 = 0;
		if (x == 2) for (;;) {}
	}`)
	assert.Len(t, replay(t, scorer, text("1"), text("2"), text("3")).Found, 4)
}

func TestGoalsAreDatedByTheirFirstTest(t *testing.T) {
	scorer := build(t, false, `int main(void) {
		if (__VERIFIER_nondet_int() == 0) return 0;
		for (int i = 0; i < 100000; i++) __VERIFIER_nondet_int();
		reach_error();
	}`)
	s := replay(t, scorer, Test{Seconds: 1}, Test{Data: []byte{1}, Seconds: 2}, Test{Data: []byte{1}, Seconds: 3})
	assert.Equal(t, Score{Found: []float64{1, 2, 2, 2}, ErrorReached: true, ErrorSeconds: 2, Tests: 2}, s,
		"the error lies beyond a peer's padding")
}

func TestReadXMLSkipsWhatAValidatorSkips(t *testing.T) {
	const head = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE %s PUBLIC \"a\" \"b\">\n"
	const body = "<testcase><input type=\"int\"> -7 </input><input>1.5</input></testcase>"
	dir := t.TempDir()
	for name, content := range map[string]string{
		"test.xml":     fmt.Sprintf(head, "testcase") + body,
		"test.xml.tmp": fmt.Sprintf(head, "testcase") + body,
		"metadata.xml": fmt.Sprintf(head, "test-metadata") + "<test-metadata/>",
		"headless.xml": body,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	tests, err := ReadXML(dir)
	require.NoError(t, err)
	assert.Equal(t, []Test{text("-7", "1.5")}, tests)
}
