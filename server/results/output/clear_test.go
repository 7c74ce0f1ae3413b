package output_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"fizz/server/results/output"
	"fizz/server/results/suite"
)

func put(t *testing.T, folder string, contents map[string]string) {
	t.Helper()
	for name, content := range contents {
		path := filepath.Join(folder, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o777))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o666))
	}
}

func inCorpus(input string) string { return "corpus/" + output.InputName([]byte(input)) }

// finished returns the folder of a campaign that ran for a minute.
func finished(t *testing.T) string {
	t.Helper()
	d := create(t)
	require.NoError(t, d.AddInput([]byte("first")))
	require.NoError(t, d.AddInput([]byte("second")))
	require.NoError(t, d.StartSuite(suite.Metadata{}))
	var tests []string
	for _, xml := range []string{"a", "b", "c"} {
		name, err := d.AddTest([]byte(xml))
		require.NoError(t, err)
		tests = append(tests, name)
	}
	require.NoError(t, d.KeepTests(tests[1:]))
	for _, kind := range []string{output.KindAbort, output.KindHang, output.KindMemory, output.KindExit} {
		require.NoError(t, d.AddFinding(&output.Finding{Name: kind, Kind: kind}, []byte("in"), []byte("xml"), nil))
	}
	require.NoError(t, d.WriteLedger(&output.Ledger{}))
	require.NoError(t, d.WriteSummary(&output.Summary{StopReason: output.StopTime, Seconds: 60, Corpus: 2, Tests: 2}))
	require.NoError(t, d.Close())
	put(t, d.Path(), map[string]string{"stream/jetstream/$G/streams/s/msgs/1.blk": "", "stream/jetstream/$G/streams/s/meta.inf": ""})
	return d.Path()
}

// withoutJournal is finished, as the releases before the journal left it an hour ago.
func withoutJournal(t *testing.T) string {
	t.Helper()
	folder := finished(t)
	put(t, folder, map[string]string{output.MarkerFile: ""})
	began := time.Now().Add(-time.Hour)
	for name := range files(t, folder) {
		require.NoError(t, os.Chtimes(filepath.Join(folder, name), began, began.Add(time.Second)))
	}
	require.NoError(t, os.Chtimes(filepath.Join(folder, output.MarkerFile), began, began))
	require.NoError(t, os.Chtimes(filepath.Join(folder, output.SummaryFile), began, began.Add(time.Minute)))
	return folder
}

func overwrite(t *testing.T, folder string) {
	t.Helper()
	d, err := output.Create(folder, true)
	require.NoError(t, err)
	require.NoError(t, d.Close())
}

func TestOverwriteDeletesOnlyWhatFizzWrote(t *testing.T) {
	for name, earlier := range map[string]func(*testing.T) string{"journal": finished, "no journal": withoutJournal} {
		t.Run(name, func(t *testing.T) {
			folder := earlier(t)
			users := map[string]string{
				inCorpus("from libFuzzer"): "from libFuzzer", "corpus/seed": "1", "corpus/more/seed": "2",
				"findings/NOTES.md": "3", "findings/abort/notes": "4", "findings/mine/input": "5", "hangs/hang/input": "edited",
				"findings/copy/finding.json": files(t, folder)["findings/abort/finding.json"],
				"test-suite/mine.xml":        "6", "test-suite/test-00000001.xml": "7", "test-suite/test-00000004.xml": "edited",
				"export/regression.c": "8", "report.html": "9", "coverage.info": "10",
				"stream/jetstream/notes": "11", "internal-errors/notes": "12", "odd \"name\"\n": "13",
			}
			put(t, folder, users)
			for range 2 {
				overwrite(t, folder)
				require.Equal(t, users, files(t, folder))
			}
			require.NoDirExists(t, filepath.Join(folder, "exits"))
			require.NoDirExists(t, filepath.Join(folder, "stream/jetstream/$G"))
		})
	}
}

func TestOverwriteOfACopyWithoutJournal(t *testing.T) {
	original := withoutJournal(t)
	for _, users := range []map[string]string{{}, {inCorpus("from libFuzzer"): "from libFuzzer"}} {
		folder := t.TempDir()
		require.NoError(t, os.CopyFS(folder, os.DirFS(original)))
		put(t, folder, users)
		overwrite(t, folder)
		if len(users) > 0 { // then nothing tells which input is the user's
			maps.Copy(users, map[string]string{inCorpus("first"): "first", inCorpus("second"): "second"})
		}
		require.Equal(t, users, files(t, folder))
	}
}

func TestOverwriteFollowsNoLink(t *testing.T) {
	folder, saved := finished(t), t.TempDir()
	for i, name := range []string{"corpus", "findings/abort", "hangs/hang/input", "stream", "test-suite"} {
		place := filepath.Join(saved, fmt.Sprint(i))
		require.NoError(t, os.Rename(filepath.Join(folder, name), place))
		require.NoError(t, os.Symlink(place, filepath.Join(folder, name)))
	}
	before := files(t, saved)
	overwrite(t, folder)
	require.Equal(t, before, files(t, saved))
	require.FileExists(t, filepath.Join(folder, "findings/abort/input"))
}

func TestNewResultsLeaveTheUsersAlone(t *testing.T) {
	folder := finished(t)
	users := map[string]string{inCorpus("seed"): "seed", "test-suite/test-00000001.xml": "mine"}
	put(t, folder, users)
	put(t, folder, map[string]string{"test-suite/metadata.xml": "edited"})
	users["test-suite/metadata.xml.saved"] = "edited"

	d, err := output.Create(folder, true)
	require.NoError(t, err)
	require.NoError(t, d.AddInput([]byte("seed")))
	require.NoError(t, d.StartSuite(suite.Metadata{}))
	name, err := d.AddTest([]byte("new"))
	require.NoError(t, err)
	require.NoError(t, d.KeepTests([]string{name}))
	require.NoError(t, d.Close())

	overwrite(t, folder)
	require.Equal(t, users, files(t, folder))
}

func TestAbandonLeavesTheUsersFiles(t *testing.T) {
	d := create(t)
	require.NoError(t, d.StartSuite(suite.Metadata{}))
	users := map[string]string{"corpus/seed": "1", "test-suite/mine.xml": "2", "target": "3"}
	put(t, d.Path(), users)
	_, err := d.KeepTarget(os.Args[0])
	require.ErrorContains(t, err, "was not built by fizz")
	require.NoError(t, d.Abandon())
	require.Equal(t, users, files(t, d.Path()))
}

func TestRecordedFileIsAResultUntilItIsEdited(t *testing.T) {
	folder := finished(t)
	generated := map[string]string{"report.html": "1", "coverage.info": "2", "export/regression.c": "3", "kept.html": "4"}
	put(t, folder, generated)
	for name := range generated {
		require.NoError(t, output.Record(folder, filepath.Join(folder, name)))
	}
	put(t, folder, map[string]string{"report.html": "edited"})
	overwrite(t, folder)
	require.Equal(t, map[string]string{"report.html": "edited", "kept.html": "4"}, files(t, folder))
}

func TestLinkedSuiteLosesOnlyItsTests(t *testing.T) {
	folder, place := t.TempDir(), filepath.Join(t.TempDir(), "suite")
	for _, xml := range []string{"old", "new"} {
		d, err := output.Open(folder, output.Overwrite)
		require.NoError(t, err)
		require.NoError(t, d.LinkSuite(place))
		require.NoError(t, d.StartSuite(suite.Metadata{}))
		_, err = d.AddTest([]byte(xml))
		require.NoError(t, err)
		require.NoError(t, d.Close())
		put(t, place, map[string]string{xml + ".txt": "mine"})
	}
	got := files(t, place)
	delete(got, output.MetadataFile)
	require.Equal(t, map[string]string{"old.txt": "mine", "new.txt": "mine", "test-00000001.xml": "new"}, got)
}
