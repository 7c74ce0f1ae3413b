package broker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"go.uber.org/zap"
)

const (
	connectTime   = 5 * time.Second
	reconnectWait = 200 * time.Millisecond
	pingInterval  = 5 * time.Second
	// Grace is how long a connection stays open after its context ends, so that final messages get out.
	Grace = time.Second
)

// Conn is a connection that is made again whenever it breaks.
type Conn struct {
	*nats.Conn
	Log *zap.Logger

	options Options
	server  *embedded // nil unless embedded
	// life ends when the connection is given up.
	life   context.Context
	end    context.CancelCauseFunc
	warned sync.Map
}

// Open connects, or keeps trying if no server answers yet. An embedded server keeps its streams in
// the folder store. Nothing blocks on the connection for longer than Grace after ctx is done.
func Open(ctx context.Context, o Options, store string, log *zap.Logger) (c *Conn, err error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	c = &Conn{Log: log, options: o}
	c.life, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	end := c.end
	context.AfterFunc(ctx, func() { time.AfterFunc(Grace, func() { end(nil) }) })
	if o.Listen != "" {
		if c.server, err = embed(ctx, o, store); err != nil {
			return nil, err
		}
	}
	c.Conn, err = nats.Connect(o.Connect, c.clientOptions()...)
	if c.server == nil && absent(err) {
		c.WarnOnce("no NATS server answers at " + o.Connect + " yet; fizz keeps trying")
		c.Conn, err = nats.Connect(o.Connect, append(c.clientOptions(), nats.RetryOnFailedConnect(true))...)
	}
	if err != nil {
		c.Close()
		return nil, c.explain(err)
	}
	return c, nil
}

// absent reports whether an error means that no server is there, rather than that a server refused us.
func absent(err error) bool {
	var network *net.OpError
	var name *net.DNSError
	return errors.Is(err, nats.ErrNoServers) || errors.Is(err, io.EOF) || errors.As(err, &name) ||
		errors.As(err, &network) && network.Op != "remote error" // which is a TLS alert
}

func (c *Conn) explain(err error) error {
	remedy := "check --connect, --tls-ca, --tls-cert and --creds"
	if strings.Contains(strings.ToLower(err.Error()), "authorization") {
		remedy = "set " + TokenVariable + " to the server's token, or give its --creds; " +
			"a campaign that listens without " + TokenVariable + " admits only its own user on its own machine"
	}
	return fmt.Errorf("cannot use the NATS server at %s: %w; %s", cmp.Or(c.options.Connect, c.options.Listen), err, remedy)
}

func (c *Conn) clientOptions() []nats.Option {
	o := c.options
	d := &dialer{conn: c, own: map[string]bool{}}
	token := func() string { return cmp.Or(d.secret, o.Token) }
	if c.server != nil {
		token = func() string { return c.server.token }
	}
	list := []nats.Option{
		nats.Name("fizz"), nats.TokenHandler(token), nats.Timeout(connectTime), nats.PingInterval(pingInterval),
		nats.MaxReconnects(-1), nats.ReconnectWait(reconnectWait), nats.ReconnectJitter(reconnectWait/2, reconnectWait/2),
		nats.ReconnectBufSize(-1), // no buffer: fizz itself resends what is lost while it is disconnected
		nats.SetCustomDialer(d), nats.SkipHostLookup(), nats.NoCallbacksAfterClientClose(),
		nats.DisconnectErrHandler(func(nc *nats.Conn, _ error) {
			if c.life.Err() == nil && !nc.IsClosed() {
				c.Log.Warn("the NATS server is gone; fizz keeps trying to reach it")
			}
		}),
		nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
			if !absent(err) && c.life.Err() == nil {
				c.WarnOnce(c.explain(err).Error())
			}
		}),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if !absent(err) && !errors.Is(err, nats.ErrSlowConsumer) {
				c.WarnOnce(c.explain(err).Error())
			}
		}),
		nats.ClosedHandler(func(nc *nats.Conn) { c.end(c.explain(cmp.Or(nc.LastError(), nats.ErrConnectionClosed))) }),
	}
	if c.server != nil {
		return append(list, nats.InProcessServer(c.server))
	}
	if o.Credentials != "" {
		list = append(list, nats.UserCredentials(o.Credentials))
	}
	if o.Authority != "" {
		list = append(list, nats.RootCAs(o.Authority))
	}
	if o.Certificate != "" {
		list = append(list, nats.ClientCert(o.Certificate, o.Key))
	}
	return list
}

// Address is the URL of the embedded server, or else what was given to connect to.
func (c *Conn) Address() string {
	if c.server != nil {
		return c.server.ClientURL()
	}
	return c.options.Connect
}

// Refused returns the reason why the server has closed the connection for good, or nil.
func (c *Conn) Refused() error {
	err := context.Cause(c.life)
	if !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// WarnOnce logs a warning, unless it has been logged before.
func (c *Conn) WarnOnce(text string) {
	_, again := c.warned.LoadOrStore(text, true)
	if !again {
		c.Log.Warn(text)
	}
}

// Close ends the connection, and the server if it is embedded.
func (c *Conn) Close() {
	if c.Conn != nil {
		stalled := time.AfterFunc(Grace/4, func() { c.end(nil) })
		c.Conn.Close()
		stalled.Stop()
	}
	c.end(nil)
	if c.server != nil {
		c.server.close()
	}
}
