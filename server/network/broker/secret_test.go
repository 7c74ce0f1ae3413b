package broker

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"golang.org/x/sys/unix"

	"fizz/server/network/broker/brokertest"
)

// asNobody makes sockets as another user. The raw system call changes only this thread.
func asNobody(t *testing.T, do func()) {
	const nobody, unchanged = 65534, ^uintptr(0)
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	user := uintptr(os.Geteuid())
	_, _, errno := unix.RawSyscall(unix.SYS_SETRESUID, unchanged, nobody, unchanged)
	if errno != 0 || user == nobody {
		t.Skip("only root can act as another user")
	}
	defer unix.RawSyscall(unix.SYS_SETRESUID, unchanged, user, unchanged) //nolint:errcheck // the saved ID allows it
	do()
}

func listen(t *testing.T, network, address string) net.Listener {
	listener, err := net.Listen(network, address)
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

// loginAt plays a server that asks for a login, and returns what the next client sends for one.
func loginAt(t *testing.T, listener net.Listener) string {
	client, err := listener.Accept()
	require.NoError(t, err)
	defer client.Close()
	fmt.Fprint(client, `INFO {"auth_required":true,"max_payload":1024,"proto":1}`+"\r\n")
	line, err := bufio.NewReader(client).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, "CONNECT")
	return line
}

func TestEmbeddedServerHasASecret(t *testing.T) {
	t.Setenv("HOME", "")
	t.Setenv("XDG_RUNTIME_DIR", "")
	address := connected(t, Options{Listen: ":0"}).Address()
	_, err := nats.Connect(address)
	require.ErrorIs(t, err, nats.ErrAuthorization)
	connected(t, Options{Connect: address})
	connected(t, Options{Connect: strings.Replace(address, "127.0.0.1", "localhost", 1)})
	connected(t, Options{Connect: address, Token: "for another server"})
}

func TestClientFindsEachNewSecret(t *testing.T) {
	address := brokertest.Address(t)
	client, err := open(t, Options{Connect: address})
	require.NoError(t, err)
	secrets := map[string]bool{}
	for range 3 {
		server := connected(t, Options{Listen: address})
		secrets[server.server.token] = true
		brokertest.Await(t, "the client", func() bool { return client.ConnectedServerId() == server.server.ID() })
		server.Close()
	}
	require.Len(t, secrets, 3)

	brokertest.Start(t, address)
	brokertest.Await(t, "the same user's plain server", func() bool { return client.Flush() == nil })
}

func TestSecretGoesOnlyToItsServer(t *testing.T) {
	server := connected(t, Options{Listen: ":0"})
	other := listen(t, "tcp", fmt.Sprintf("127.0.0.2:%d", server.server.Addr().(*net.TCPAddr).Port))
	go func() {
		if c, err := Open(t.Context(), Options{Connect: other.Addr().String()}, "", zap.NewNop()); err == nil {
			c.Close()
		}
	}()
	require.NotContains(t, loginAt(t, other), "auth_token")
}

func TestOtherUsersGetNoSecret(t *testing.T) {
	server := connected(t, Options{Listen: ":0"})
	socket := secretSocket(server.server.Addr().(*net.TCPAddr).AddrPort())
	var conn net.Conn
	asNobody(t, func() { conn = must(net.Dial("unix", socket)) })
	defer conn.Close()
	require.Empty(t, must(io.ReadAll(conn)))
}

func TestOtherUsersCannotPoseAsOurs(t *testing.T) {
	address := brokertest.Address(t)
	var listener net.Listener
	asNobody(t, func() { listener = listen(t, "unix", secretSocket(netip.MustParseAddrPort(address))) })
	go handOut(t.Context(), listener, "planted")
	require.Empty(t, must(askForSecret(t.Context(), address)))
	refused(t, Options{Listen: address}, "choose another address")
}

func TestClientAvoidsAnotherUserWhoTakesThePort(t *testing.T) {
	address := brokertest.Address(t)
	server := connected(t, Options{Listen: address})
	core, logs := observer.New(zap.WarnLevel)
	client := must(Open(t.Context(), Options{Connect: address}, "", zap.New(core)))
	defer client.Close()
	server.Close()

	var successor net.Listener
	asNobody(t, func() { successor = listen(t, "tcp", address) })
	call := must(successor.Accept())
	defer call.Close()
	require.Empty(t, must(io.ReadAll(call)))
	require.NotZero(t, logs.FilterMessageSnippet("another user now listens").Len())
}
