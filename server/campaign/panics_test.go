package campaign

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"fizz/server/results/output"
	"fizz/server/search/engine"
	"fizz/server/target/trace"
)

func realPanic() (p engine.Panic) {
	defer func() { p = engine.Panic{Message: fmt.Sprint(recover()), Stack: debug.Stack(), Input: []byte("input")} }()
	trace.Value{Offset: 5}.Load(nil)
	return p
}

func TestPanicsAreSavedOnceForEachPlaceAndInBoundedNumber(t *testing.T) {
	out, err := output.Create(t.TempDir(), false)
	require.NoError(t, err)
	defer out.Close()
	core, logs := observer.New(zap.WarnLevel)
	j := &job{options: &Options{Output: out, Log: zap.New(core)}, panicked: map[string]bool{}}

	j.savePanic(realPanic())
	j.savePanic(realPanic())
	folders, err := filepath.Glob(filepath.Join(out.Path(), output.InternalErrorsFolder, "trace-value-*"))
	require.NoError(t, err)
	require.Len(t, folders, 1)
	require.Equal(t, 1, logs.Len())
	require.Contains(t, logs.All()[0].Message, "a fault of fizz, not of your program")
	require.Contains(t, logs.All()[0].Message, folders[0])
	for file, want := range map[string]string{output.InputFile: "^input$", output.StackFile: "(?s)out of range.*realPanic"} {
		data, err := os.ReadFile(filepath.Join(folders[0], file))
		require.NoError(t, err)
		require.Regexp(t, want, string(data))
	}

	for line := range 2 * output.MaxInternalErrors {
		j.savePanic(engine.Panic{Stack: fmt.Appendf(nil, "\npanic()\nfizz/server/search/auto.f()\n\tserver/search/auto/f.go:%d\n", line)})
	}
	saved, err := os.ReadDir(filepath.Join(out.Path(), output.InternalErrorsFolder))
	require.NoError(t, err)
	require.Len(t, saved, output.MaxInternalErrors)
}

func TestAPanicFailsATest(t *testing.T) {
	if os.Getenv("FIZZ_TEST_PANIC") != "" {
		new(job).onPanic(realPanic())
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), "FIZZ_TEST_PANIC=1")
	said, _ := cmd.CombinedOutput()
	require.Equal(t, statusPanicInTest, cmd.ProcessState.ExitCode())
	require.Contains(t, string(said), "realPanic")
}
