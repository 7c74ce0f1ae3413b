package cputime

import (
	"context"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestLiveGrandchildCounts(t *testing.T) {
	const limit = 300 * time.Millisecond
	shell := exec.Command("sh", "-c", "sh -c 'while :; do :; done' & wait")
	shell.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	require.NoError(t, shell.Start())
	defer func() {
		require.NoError(t, syscall.Kill(-shell.Process.Pid, syscall.SIGKILL))
		require.Error(t, shell.Wait())
	}()

	ctx, cancel, err := WithLimit(t.Context(), limit)
	require.NoError(t, err)
	defer cancel()
	<-ctx.Done()
	require.ErrorIs(t, context.Cause(ctx), ErrSpent)
	require.Greater(t, tree(shell.Process.Pid), limit/3)
}
