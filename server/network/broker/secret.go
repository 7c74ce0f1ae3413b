package broker

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// An embedded server that was given no token makes up a secret. It hands the secret out on an abstract
// Unix socket, which is named after the server's address. The kernel tells each end of that socket which
// user holds the other end. An abstract socket needs no file, can be reached by the same processes as
// loopback, and disappears with the process that opened it.

const (
	maxSecretBytes = 64
	// acceptPause is the wait after a failed accept, in which a shortage of file descriptors may end.
	acceptPause = 50 * time.Millisecond
)

func secretSocket(server netip.AddrPort) string {
	return "@fizz/" + netip.AddrPortFrom(server.Addr().Unmap(), server.Port()).String()
}

// listenForSecret returns the socket on which to hand out the secret of the server at this address.
func listenForSecret(host string, port int) (net.Listener, error) {
	address, err := netip.ParseAddr(host)
	if err != nil {
		return nil, err
	}
	return net.Listen("unix", secretSocket(netip.AddrPortFrom(address, uint16(port))))
}

// handOut gives the secret to each caller of this user, until life ends.
func handOut(life context.Context, listener net.Listener, secret string) {
	for life.Err() == nil {
		caller, err := listener.Accept()
		if err != nil {
			Sleep(life, acceptPause)
			continue
		}
		if life.Err() == nil && sameUser(caller) {
			_, _ = io.WriteString(caller, secret) // a caller that misses it asks again
		}
		caller.Close()
	}
}

// askForSecret returns the secret of the server at this address, or "" unless it is this user's fizz.
func askForSecret(ctx context.Context, address string) (string, error) {
	server, err := netip.ParseAddrPort(address)
	if err != nil {
		return "", err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "unix", secretSocket(server))
	if err != nil {
		return "", nil
	}
	defer conn.Close()
	if !sameUser(conn) {
		return "", nil
	}
	// A server that is starting answers when it is ready.
	detach := context.AfterFunc(ctx, func() { conn.Close() })
	defer detach()
	secret, err := io.ReadAll(io.LimitReader(conn, maxSecretBytes))
	if err != nil || len(secret) == 0 {
		return "", fmt.Errorf("the server at %s is starting or stopping: %w", address, io.EOF)
	}
	return string(secret), nil
}

// sameUser reports whether this user holds the other end of a Unix socket.
func sameUser(conn net.Conn) (same bool) {
	raw, err := conn.(*net.UnixConn).SyscallConn()
	if err != nil {
		return false
	}
	err = raw.Control(func(fd uintptr) {
		peer, err := unix.GetsockoptUcred(int(fd), unix.SOL_SOCKET, unix.SO_PEERCRED)
		same = err == nil && int(peer.Uid) == os.Geteuid()
	})
	return err == nil && same
}
