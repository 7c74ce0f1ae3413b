package broker

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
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

// embed starts a server that keeps its streams in the folder store.
func embed(ctx context.Context, o Options, store string) (*server.Server, error) {
	host, port, err := o.address()
	if err != nil {
		return nil, err
	}
	config, err := o.serverTLS()
	if err != nil {
		return nil, err
	}
	s, err := server.NewServer(&server.Options{
		Host: host, Port: cmp.Or(port, server.RANDOM_PORT), Authorization: o.Token, AuthTimeout: handshakeSeconds,
		TLSConfig: config, TLSVerify: o.Authority != "", TLSTimeout: handshakeSeconds,
		JetStream: true, StoreDir: store, NoSigs: true,
	})
	if err != nil {
		return nil, fmt.Errorf("cannot embed a NATS server: %w", err)
	}
	fatal := make(fatalLog, 1)
	s.SetLogger(fatal, false, false)
	s.Start()
	for err == nil && !s.ReadyForConnections(10*time.Millisecond) {
		select {
		case err = <-fatal:
		default:
			err = ctx.Err()
		}
	}
	if err != nil {
		s.Shutdown()
		return nil, fmt.Errorf("cannot listen on %s: %w; choose another address, or join a server that is there with --connect", o.Listen, err)
	}
	return s, nil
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
