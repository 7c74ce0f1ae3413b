package source

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABuildGivesTheFlagsThatMatterOnThisMachine(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.Mkdir("build", 0o777))
	for name, text := range map[string]string{
		"a b.c": "", "other.c": "",
		"build/compile_commands.json": "\xef\xbb\xbf" + `[{"directory": ".", "file": "../a b.c", "command":` + "\r\n" +
			`"arm-gcc -mcpu=cortex-m0 -O2 -I ../inc -isystem/opt/x -D 'NAME=\"a b\"' -DNDEBUG -std=c11 -o a.o -c '../a b.c'"}]`,
	} {
		require.NoError(t, os.WriteFile(name, []byte(text), 0o666))
	}
	flags, err := BuildFlags("build", "a b.c")
	require.NoError(t, err)
	assert.Equal(t, []string{"-Iinc", "-isystem/opt/x", `-DNAME="a b"`, "-std=c11"}, flags)
	_, err = BuildFlags("build", "other.c")
	assert.ErrorContains(t, err, "no entry for other.c")
}
