package symbols

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSourceOutsideTheCompilersFolderKeepsItsPath(t *testing.T) {
	given, path := spell("/build/src/p.c", "/build", "/src/p.c")
	require.Equal(t, []string{"/src/p.c", "/src/p.c"}, []string{given, path})
	given, path = spell("/build/src/p.c", "/build", "src/p.c")
	require.Equal(t, []string{"src/p.c", "/build/src/p.c"}, []string{given, path})
}
