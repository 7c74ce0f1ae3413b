package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// command prepares a tool so that a cancelled build leaves none of its children or files.
func (b *builder) command(ctx context.Context, tool string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, tool, args...)
	// The C locale keeps the linker's messages, which undefinedAmong reads, in English.
	cmd.Env = append(os.Environ(), "TMPDIR="+b.tempAlias, "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func (b *builder) clang(ctx context.Context, args ...[]string) *exec.Cmd {
	common := []string{fmt.Sprintf("-m%d", b.bits), "-Qunused-arguments"}
	return b.command(ctx, b.tools.Clang, append(common, slices.Concat(args...)...)...)
}

// run returns a tool's standard output. When it fails, the error is what it complained of.
func (b *builder) run(cmd *exec.Cmd) (string, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		complaint := strings.TrimSpace(stderr.String())
		if complaint != "" {
			return "", errors.New(complaint)
		}
		return "", fmt.Errorf("%s: %w", filepath.Base(cmd.Path), err)
	}
	fmt.Fprint(b.stderr, stderr.String())
	return stdout.String(), nil
}
