package main

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestUnitSaysWhatItCouldNotDo(t *testing.T) {
	inFolder(t, map[string]string{
		"odd.c": "int main(void) { return 0; }\n", "broken.c": "int f(void) { return x; }\n", "mine.c": "", "test_mine.c": "// mine\n",
	})
	for line, want := range map[string]string{
		"unit odd.c":                    "no function could be tested",
		"unit broken.c":                 "undeclared identifier",
		"unit mine.c":                   "--overwrite",
		"unit odd.c --function missing": `no file defines a function "missing"`,
		"unit odd.c --assume main":      "a colon",
	} {
		_, stderr := fizz(t, statusFailed, line)
		assert.Contains(t, stderr, want, line)
	}
	assert.NoFileExists(t, "test_odd.c")
}

func TestTheSuiteHasAConditionThatIsNoBranch(t *testing.T) {
	inFolder(t, map[string]string{
		"p.c": "#include <fizz.h>\nvolatile int sink;\nint main(void) { sink = __VERIFIER_nondet_int() == 123456789; }\n",
	})
	fizz(t, 0, "run p.c -j1 --seed 1 --max-execs 20000")
	stdout, _ := fizz(t, 0, "export -o test.c")
	assert.Contains(t, stdout, "-idirafter", "the command finds the header")
	test, err := os.ReadFile("test.c")
	require.NoError(t, err)
	assert.Contains(t, string(test), "123456789")
}
