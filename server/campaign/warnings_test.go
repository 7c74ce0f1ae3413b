package campaign_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"fizz/server/build"
	"fizz/server/build/buildtest"
	"fizz/server/campaign"
	"fizz/server/results/triage"
)

func warningsOf(t *testing.T, folder string, o campaign.Options) *observer.ObservedLogs {
	t.Helper()
	core, logs := observer.New(zap.WarnLevel)
	o.Log = zap.New(core)
	runIn(t.Context(), t, folder, o)
	return logs
}

func requireWarning(t *testing.T, logs *observer.ObservedLogs, want string) {
	t.Helper()
	require.Equal(t, 1, logs.FilterMessageSnippet(want).Len(), logs.All())
}

func TestWarningsOfTheProgram(t *testing.T) {
	t.Parallel()
	for want, text := range map[string]string{
		"reads no input":          `int main(void) { reach_error(); }`,
		"before it read any":      `int main(int n, char **v) { if (n == 9) __VERIFIER_nondet_int(); }`,
		"never calls reach_error": endless,
		"it starts threads before main": `#include <pthread.h>
			void *idle(void *unused) { return unused; }
			__attribute__((constructor)) void early(void) { pthread_t t; pthread_create(&t, 0, idle, 0); }
			int main(void) { if (__VERIFIER_nondet_int() == 7) reach_error(); }`,
		"the search is blind": `int LLVMFuzzerTestOneInput(const char *data, size_t size) { return 0; }`,
	} {
		parallel(t, want, func(t *testing.T) {
			o := options(source(t, text), campaign.Auto, 10)
			o.Goal = campaign.Error
			requireWarning(t, warningsOf(t, t.TempDir(), o), want)
		})
	}
}

func TestWarningsOfWhatHasMoved(t *testing.T) {
	t.Parallel()
	folder, file, target := t.TempDir(), filepath.Join(t.TempDir(), "p.c"), filepath.Join(t.TempDir(), "target")
	require.NoError(t, os.WriteFile(file, []byte(oneBranch), 0o666))
	require.NoError(t, build.Run(t.Context(), build.Options{Files: []string{file}, Output: target, Lib: buildtest.Lib()}))
	o := options(target, campaign.Auto, 1)
	o.Known = triage.Known{{ID: "main@01234567"}}
	require.Empty(t, warningsOf(t, folder, o).All())

	o.Target += ".moved"
	require.NoError(t, os.Rename(target, o.Target))
	require.NoError(t, os.Remove(file))
	logs := warningsOf(t, folder, o)
	requireWarning(t, logs, "the earlier results are those of "+target+";")
	requireWarning(t, logs, "cannot read "+file)
}
