package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestCampaignCopesWithWhatOverwriteLeaves(t *testing.T) {
	inFolder(t, map[string]string{"bugs.c": twoBugs})
	const runs = budget + "20000"
	fizz(t, statusFindings, "run bugs.c"+runs)
	fizz(t, 0, "report")
	fizz(t, 0, "export")
	first := filepath.Join("fizz-out/findings", readSummary(t, "fizz-out").Findings[0].Name)
	require.NoError(t, os.CopyFS("fizz-out/findings/copy", os.DirFS(first)))
	require.NoError(t, os.WriteFile(first+"/input", []byte("mine"), 0o666))
	copied := contentOf(t, "fizz-out/findings/copy/finding.json")

	for _, mode := range []string{"--overwrite", "--resume"} {
		_, stderr := fizz(t, statusFindings, "fuzz fizz-out/target "+mode+runs)
		require.NotContains(t, stderr, "warning")
		s := readSummary(t, "fizz-out")
		require.Len(t, s.Findings, 2)
		require.Contains(t, findingNames(s), filepath.Base(first)+"-2")
		require.Equal(t, "mine", contentOf(t, first, "input"))
		require.Equal(t, copied, contentOf(t, "fizz-out/findings/copy/finding.json"))
	}
	require.NoFileExists(t, "fizz-out/report.html")
	require.NoDirExists(t, "fizz-out/export")
}
