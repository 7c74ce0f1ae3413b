package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"syscall"

	"github.com/prometheus/procfs"
)

var errServerChanged = errors.New("the server started or stopped during the call")

// dialer makes the sockets of one connection, and finds the secret of the server behind each.
// The client calls it from one goroutine at a time.
type dialer struct {
	conn *Conn
	// secret belongs to the server that was dialled last. It is "" unless that server is this user's fizz.
	secret string
	// own holds the addresses at which this user's fizz has answered.
	own    map[string]bool
	forget func() bool
}

// Dial returns a socket that closes when the connection's life ends. The NATS client holds its lock
// while it waits for a stalled server, so closing the socket is the only way to wake its callers.
func (d *dialer) Dial(network, address string) (net.Conn, error) {
	ctx, cancel := context.WithTimeout(d.conn.life, connectTime)
	defer cancel()
	dial := new(net.Dialer).DialContext
	host, _, _ := net.SplitHostPort(address)
	if loopback(host) {
		dial = d.dialLoopback
	}
	d.secret = ""
	socket, err := dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	if d.forget != nil {
		d.forget()
	}
	d.forget = context.AfterFunc(d.conn.life, func() { socket.Close() })
	return socket, nil
}

// dialLoopback asks for the secret before and after it connects. If the answers agree, one server
// held the port all the while, so the secret goes to nobody else.
func (d *dialer) dialLoopback(ctx context.Context, network, address string) (net.Conn, error) {
	var before string
	tcp := net.Dialer{
		FallbackDelay: -1, // the addresses of localhost are tried one at a time
		Control: func(_, resolved string, _ syscall.RawConn) (err error) {
			before, err = askForSecret(ctx, resolved)
			return err
		},
	}
	socket, err := tcp.DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	server := socket.RemoteAddr().(*net.TCPAddr)
	after, err := askForSecret(ctx, server.String())
	switch {
	case err != nil || after != before:
		err = errServerChanged
	case after != "":
		d.secret, d.own[address] = after, true
	case d.own[address]:
		err = d.checkSuccessor(server)
	}
	if err != nil {
		socket.Close()
		return nil, &net.OpError{Op: "dial", Net: network, Err: err}
	}
	return socket, nil
}

// checkSuccessor refuses another user's server at the address that this user's fizz had. A worker
// outlives its campaign, and must not take inputs from whoever gets the port next.
func (d *dialer) checkSuccessor(server *net.TCPAddr) error {
	users := listeners(server)
	if len(users) == 0 {
		return errServerChanged
	}
	if slices.ContainsFunc(users, func(user int) bool { return user != os.Geteuid() }) {
		err := fmt.Errorf("another user now listens at %s, where your campaign was, so fizz stays away; "+
			"if you trust that server, start this command again", server)
		d.conn.WarnOnce(err.Error())
		return err
	}
	return nil
}

// listeners returns the users whose sockets listen at an address.
func listeners(address *net.TCPAddr) (users []int) {
	const listening = 10 // TCP_LISTEN
	proc, err := procfs.NewDefaultFS()
	if err != nil {
		return nil
	}
	// A table that cannot be read shows no listener, and so none of this user's.
	v4, _ := proc.NetTCP()  //nolint:staticcheck // netlink is quicker, but this is seldom called
	v6, _ := proc.NetTCP6() //nolint:staticcheck // the same
	for _, socket := range slices.Concat(v4, v6) {
		here := socket.LocalAddr.Equal(address.IP) || socket.LocalAddr.IsUnspecified()
		if here && socket.St == listening && int(socket.LocalPort) == address.Port {
			users = append(users, int(socket.UID))
		}
	}
	return users
}
