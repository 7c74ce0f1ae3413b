package broker

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/tls"
	"fmt"
	"net"
	"time"

	"github.com/nats-io/nats-server/v2/server"
)

// A busy machine needs longer for a handshake than the server's default allows.
const handshakeSeconds = 10

func (o Options) serverTLS() (*tls.Config, error) {
	if o.Certificate == "" {
		return nil, nil
	}
	config, err := server.GenTLSConfig(&server.TLSConfigOpts{
		CertFile: o.Certificate, KeyFile: o.Key, CaFile: o.Authority, Verify: o.Authority != "",
	})
	if err != nil {
		return nil, fmt.Errorf("cannot set up TLS: %w; --tls-cert, --tls-key and --tls-ca take PEM files", err)
	}
	return config, nil
}

// embedded is a server in this process.
type embedded struct {
	*server.Server
	token string
	// secrets is the socket that hands out the token. It is nil unless the server made the token up.
	secrets        net.Listener
	stopHandingOut context.CancelFunc
}

// embed starts a server that keeps its streams in the folder store. Unless a token or certificates
// protect it, it gets a secret.
func embed(ctx context.Context, o Options, store string) (*embedded, error) {
	host, port, err := o.address()
	if err != nil {
		return nil, err
	}
	config, err := o.serverTLS()
	if err != nil {
		return nil, err
	}
	e := &embedded{token: o.Token}
	unprotected := o.Token == "" && o.Authority == ""
	if unprotected {
		e.token = rand.Text()
	}
	e.Server, err = server.NewServer(&server.Options{
		Host: host, Port: cmp.Or(port, server.RANDOM_PORT), Authorization: e.token, AuthTimeout: handshakeSeconds,
		TLSConfig: config, TLSVerify: o.Authority != "", TLSTimeout: handshakeSeconds,
		JetStream: true, StoreDir: store, NoSigs: true,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot embed a NATS server: %w", err)
	}
	if unprotected {
		err = e.startWithSecret(ctx, host, port)
	} else {
		err = e.start(ctx)
	}
	if err != nil {
		e.close()
		return nil, fmt.Errorf("cannot listen on %s: %w; choose another address, or join a server that is there with --connect", o.Listen, err)
	}
	return e, nil
}

// start returns when the server listens.
func (e *embedded) start(ctx context.Context) (err error) {
	fatal := make(fatalLog, 1)
	e.SetLogger(fatal, false, false)
	e.Start()
	for err == nil && !e.ReadyForConnections(10*time.Millisecond) {
		select {
		case err = <-fatal:
		default:
			err = ctx.Err()
		}
	}
	return err
}

// startWithSecret hands out the token once the server has its port.
func (e *embedded) startWithSecret(ctx context.Context, host string, port int) (err error) {
	// A worker that is waiting for this port must not find it open and the secret missing.
	if port != 0 {
		if e.secrets, err = listenForSecret(host, port); err != nil {
			return err
		}
	}
	if err := e.start(ctx); err != nil {
		return err
	}
	if port == 0 {
		if e.secrets, err = listenForSecret(host, e.Addr().(*net.TCPAddr).Port); err != nil {
			return err
		}
	}
	ctx, e.stopHandingOut = context.WithCancel(context.WithoutCancel(ctx))
	go handOut(ctx, e.secrets, e.token)
	return nil
}

// close stops handing out the secret before it frees the port. A client that asks in between tries again.
func (e *embedded) close() {
	if e.stopHandingOut != nil {
		e.stopHandingOut()
	}
	e.Shutdown()
	e.WaitForShutdown()
	if e.secrets != nil {
		e.secrets.Close()
	}
}

// fatalLog is a server.Logger that keeps only why the server gave up.
type fatalLog chan error

func (l fatalLog) Fatalf(format string, v ...any) {
	select {
	case l <- fmt.Errorf(format, v...):
	default:
	}
}

func (fatalLog) Noticef(string, ...any) {}
func (fatalLog) Warnf(string, ...any)   {}
func (fatalLog) Errorf(string, ...any)  {}
func (fatalLog) Debugf(string, ...any)  {}
func (fatalLog) Tracef(string, ...any)  {}
