package packaging

import (
	"crypto/sha256"
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"fizz/server/results/suite"
)

// No square is 2, so the search has no end.
const endless = `int main(void) {
	unsigned x = __VERIFIER_nondet_int();
	while (__VERIFIER_nondet_int() > 0)
		if (x * x == 2) reach_error();
	return 0;
}`

func newCompetitor(t *testing.T, tool string) user {
	u := newUser(t, filepath.Join(tool, "bin"))
	driver, err := os.ReadFile("testdata/driver.py")
	require.NoError(t, err)
	for name, content := range map[string]string{
		"driver.py": string(driver), "bug.c": buggy, "endless.c": endless, "broken.c": "int main( {",
		"branches.prp": suite.CoverBranches, "error.prp": suite.CoverError,
	} {
		u.write(name, content)
	}
	return u
}

func testCompetition(t *testing.T, tool string) {
	t.Run("smoke test", func(t *testing.T) { newUser(t, "/nowhere").sh(`"` + tool + `/smoketest.sh"`) })

	t.Run("module", func(t *testing.T) {
		u := newCompetitor(t, tool)
		run := func(task string) string { return u.sh(`/usr/bin/python3 driver.py "` + tool + `" ` + task) }
		require.Equal(t, "done", run("bug.c error.prp ILP32 60"))
		require.Contains(t, u.requireSuite("bug.c", "reach_error", "32bit"), `coversError="true"`)

		require.Equal(t, "done", run("endless.c branches.prp LP64 3"))
		require.NotContains(t, u.requireSuite("endless.c", "DECISIONEDGE", "64bit"), "77777")
		require.Regexp(t, `"stop_reason": ?"time"`, u.read(".fizz-out/summary.json"))

		require.Equal(t, "unknown", run("endless.c error.prp LP64 2"))
		require.Equal(t, "ERROR (cannot compile broken.c)", run("broken.c error.prp LP64 60"))
	})

	t.Run("killed in the search", func(t *testing.T) {
		u := newCompetitor(t, tool)
		u.sh(`fizz test-comp endless.c --property branches.prp --cpu-time 900 >log 2>&1 &
			until ls test-suite/test-*.xml; do kill -0 $!; sleep 0.05; done
			kill -KILL $!`)
		require.Contains(t, u.requireSuite("endless.c", "DECISIONEDGE", "64bit"), "<input")
		u.sh(`for _ in $(seq 600); do
				grep -qsFf <(echo "$HOME/.fizz-out/target") /proc/[0-9]*/cmdline || exit 0
				sleep 0.1
			done; false`)
	})

	t.Run("killed in the build", func(t *testing.T) {
		u := newCompetitor(t, tool)
		u.sh(`printf '#!/bin/sh\nkill -KILL $PPID\n' >clang; chmod +x clang
			fizz test-comp bug.c --m32 --property error.prp --clang ./clang || [ $? = 137 ]`)
		require.Empty(t, u.requireSuite("bug.c", "reach_error", "32bit"))
	})

	t.Run("another tool's suite", func(t *testing.T) {
		u := newCompetitor(t, tool)
		said := u.sh(`mkdir test-suite; echo mine >test-suite/1.xml
			fizz test-comp bug.c --property error.prp || [ $? = 2 ]`)
		require.Regexp(t, `\nResult: ERROR \(test-suite holds files.*\)$`, said)
		require.Equal(t, "mine\n", u.read("test-suite/1.xml"))

		u.sh(`rm -r test-suite; echo mine >test-suite; fizz test-comp bug.c --property error.prp || [ $? = 2 ]`)
		require.Equal(t, "mine\n", u.read("test-suite"))
	})
}

// requireSuite checks ./test-suite, and returns the text of its tests.
func (u user) requireSuite(program, goal, architecture string) (tests string) {
	u.t.Helper()
	u.sh("[ ! -L test-suite ]")
	var metadata struct {
		Specification string `xml:"specification"`
		Hash          string `xml:"programhash"`
		Architecture  string `xml:"architecture"`
	}
	require.NoError(u.t, xml.Unmarshal([]byte(u.read("test-suite/metadata.xml")), &metadata))
	require.Contains(u.t, metadata.Specification, goal)
	require.Equal(u.t, fmt.Sprintf("%x", sha256.Sum256([]byte(u.read(program)))), metadata.Hash)
	require.Equal(u.t, architecture, metadata.Architecture)

	entries, err := os.ReadDir(filepath.Join(u.home, "test-suite"))
	require.NoError(u.t, err)
	for _, entry := range entries[1:] {
		test := u.read("test-suite/" + entry.Name())
		require.Regexp(u.t, `^<\?xml .*\n<!DOCTYPE testcase `, test)
		require.NoError(u.t, xml.Unmarshal([]byte(test), new(struct{})))
		tests += test
	}
	return tests
}
