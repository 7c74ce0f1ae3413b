// Package brokertest starts the system's nats-server for tests, on loopback.
package brokertest

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Address returns a HOST:PORT on loopback that nothing listens on.
func Address(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}

// Server is a nats-server process.
type Server struct{ *exec.Cmd }

// Start returns when the server listens. It lasts as long as the test, or until Kill.
func Start(t testing.TB, address string, args ...string) Server {
	t.Helper()
	path, err := exec.LookPath("nats-server")
	if err != nil {
		path = "/usr/sbin/nats-server" // Debian's, which is not on a user's PATH
	}
	host, port, _ := strings.Cut(address, ":")
	s := Server{exec.Command(path, append([]string{"-a", host, "-p", port}, args...)...)}
	s.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, s.Start(), "make setup installs nats-server")
	t.Cleanup(s.Kill)
	Await(t, "nats-server listens", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return s
}

// Configure starts a server with JetStream and these settings, and returns its address.
func Configure(t testing.TB, settings string) string {
	t.Helper()
	address, folder := Address(t), t.TempDir()
	path := filepath.Join(folder, "nats.conf")
	require.NoError(t, os.WriteFile(path, []byte(settings), 0o600))
	Start(t, address, "-js", "-sd", folder, "-c", path)
	return address
}

// Kill ends the server as a crash would.
func (s Server) Kill() {
	_ = s.Process.Kill()
	_ = s.Wait()
}

// Await fails the test if something does not come about, however slow the machine.
func Await(t testing.TB, what string, done func() bool) {
	t.Helper()
	require.Eventually(t, done, 2*time.Minute, 10*time.Millisecond, what)
}
