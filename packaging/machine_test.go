package packaging

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const nobody = 65534

// user is an ordinary user with a new home folder, who has neither Go nor CMake nor make.
type user struct {
	t         *testing.T
	home, bin string
}

// publicFolder is like t.TempDir, which only its owner can enter.
func publicFolder(t *testing.T) string {
	folder, err := os.MkdirTemp("", "fizz packaging ")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(folder)) })
	require.NoError(t, os.Chmod(folder, 0o755))
	return folder
}

func newUser(t *testing.T, bin string) user {
	u := user{t, publicFolder(t), bin}
	absent := filepath.Join(u.home, "absent")
	require.NoError(t, os.Mkdir(absent, 0o755))
	for _, tool := range []string{"go", "cmake", "make", "gcc", "g++", "cc"} {
		require.NoError(t, os.WriteFile(filepath.Join(absent, tool), []byte("#!/bin/sh\nexit 127\n"), 0o755))
	}
	if os.Geteuid() == 0 {
		require.NoError(t, os.Chown(u.home, nobody, nobody))
	}
	return u
}

func (u user) command(script string) *exec.Cmd {
	cmd := exec.CommandContext(u.t.Context(), "bash", "-ec", script)
	cmd.Dir = u.home
	cmd.Env = []string{"HOME=" + u.home, "TMPDIR=" + u.home, "PATH=" + u.bin + ":" + u.home + "/absent:" + os.Getenv("PATH")}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	return cmd
}

func (u user) sh(script string) string {
	u.t.Helper()
	return output(u.t, u.command(script))
}

func (u user) write(name, content string) {
	require.NoError(u.t, os.WriteFile(filepath.Join(u.home, name), []byte(content), 0o644))
}

func (u user) read(name string) string {
	u.t.Helper()
	content, err := os.ReadFile(filepath.Join(u.home, name))
	require.NoError(u.t, err)
	return string(content)
}

// sh runs a script as the user who runs the tests.
func sh(t *testing.T, folder, script string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "bash", append([]string{"-ec", script, "-"}, args...)...)
	cmd.Dir, cmd.Env = folder, append(os.Environ(), "MAKEFLAGS=")
	return output(t, cmd)
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s\n%s", cmd, out)
	require.NotContains(t, string(out), "internal error in a search stage")
	return strings.TrimSpace(string(out))
}
