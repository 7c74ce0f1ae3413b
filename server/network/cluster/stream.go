package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"fizz/server/network/broker"
)

const (
	retryInterval = 200 * time.Millisecond
	// A stream can be deleted or replaced while the connection stands.
	checkInterval = 2 * time.Second
	// A server that is starting fails for a few tries. After this many, the user is warned.
	triesBeforeWarning = 10
	// What the server had no room for is offered again after this long.
	refusalTime = 30 * time.Second
)

var errStreamLost = errors.New("the stream may have lost messages")

// follow keeps the member and the stream in step. After any fault it reads the stream from its
// start, and publishes whatever that lacks.
func (m *Member) follow(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; broker.Sleep(ctx, retryInterval) {
		if !m.conn.IsConnected() {
			continue
		}
		err := (&visit{Member: m}).run(ctx)
		failures++
		if m.holdingsSent.Swap(false) {
			failures = 0
		}
		streamless := errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) ||
			errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
		// A server that is starting fails for a while, but a limit stays.
		lasting := overLimit(err) || hasCode(err, codeTooManyStreams)
		switch {
		case streamless:
			m.conn.WarnOnce("the NATS server has no JetStream, so members share nothing, though workers work; start it with -js")
		case lasting:
			m.conn.WarnOnce(fmt.Sprintf("the NATS server's limits leave no room for the stream %s (%v), so members share nothing; "+
				"raise them, or delete another stream", m.name, err))
		case failures == triesBeforeWarning && ctx.Err() == nil:
			m.conn.WarnOnce(fmt.Sprintf("cannot use the stream %s: %v; members share nothing until that is mended", m.name, err))
		}
		m.streamDenied.Store(streamless || lasting)
	}
}

// visit is a member's use of the stream from opening it until the first error.
type visit struct {
	*Member
	stream jetstream.Stream
	// first is the stream as the visit found it, and reserved its max_bytes as last seen.
	first    jetstream.StreamInfo
	reserved int64
	// has is what the stream is known to have.
	has worths
	// refusedAt is when the server last had no room for a parcel.
	refusedAt time.Time
}

func (v *visit) run(ctx context.Context) (err error) {
	reconnects := v.conn.Stats().Reconnects
	if v.stream, err = v.open(ctx); err != nil {
		return err
	}
	v.first = *v.stream.CachedInfo()
	v.reserved = v.first.Config.MaxBytes
	v.read.Store(max(v.first.State.FirstSeq, 1) - 1)
	v.last.Store(v.first.State.LastSeq)
	v.streamDenied.Store(false)

	ctx, cancel := context.WithCancelCause(ctx)
	var reading sync.WaitGroup
	defer reading.Wait()
	defer cancel(nil)
	reading.Go(func() { cancel(v.receive(ctx)) })

	ticker := time.NewTicker(10 * waitInterval)
	defer ticker.Stop()
	for checked := time.Now(); err == nil; {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case p := <-v.outbox:
			if err = v.send(ctx, p); err != nil {
				v.holdingsSent.Store(false)
			}
			v.sent(p)
		case <-ticker.C:
			switch {
			case v.conn.Stats().Reconnects != reconnects:
				err = errStreamLost
			case v.read.Load() >= v.first.State.LastSeq && v.owesHoldings():
				err = v.sendHoldings(ctx)
			case time.Since(checked) > checkInterval:
				err, checked = v.check(ctx), time.Now()
			}
		}
	}
	return err
}

// open returns the stream, and creates it if need be. It never changes the settings of an existing
// stream, whose owner may have given it replicas.
func (v *visit) open(ctx context.Context) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	stream, err := v.js.Stream(ctx, v.name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = v.create(ctx)
	}
	if err == nil && dropping(stream.CachedInfo()) {
		v.conn.WarnOnce("the stream " + v.name + " drops messages to stay within its limits, so members may miss each other's results; " +
			"remove its limits, or delete it so that fizz makes a new one")
	}
	return stream, err
}

func (v *visit) check(ctx context.Context) error {
	read := v.read.Load()
	stream, err := v.open(ctx)
	if err != nil {
		return err
	}
	first, now := &v.first, stream.CachedInfo()
	if !now.Created.Equal(first.Created) || now.State.LastSeq < read ||
		now.State.FirstSeq > first.State.LastSeq+1 || first.State.Msgs > now.State.Msgs {
		return errStreamLost
	}
	v.hearOf(now.State.LastSeq)
	return nil
}

// owesHoldings reports whether the member may hold what is neither in the stream nor in the outbox.
func (v *visit) owesHoldings() bool {
	return !v.holdingsSent.Load() || v.overflowed.Load() || v.refused.Load() && time.Since(v.refusedAt) > refusalTime
}

func (v *visit) sendHoldings(ctx context.Context) error {
	v.holdingsSent.Store(false)
	v.overflowed.Store(false)
	v.refused.Store(false)
	for item := range v.options.Holdings {
		p := encode(item)
		v.held.add(p)
		if err := v.send(ctx, p); err != nil {
			return err
		}
	}
	v.holdingsSent.Store(true)
	return nil
}

// send writes a parcel that the stream lacks. A lack of room is no error, since a smaller parcel may still fit.
func (v *visit) send(ctx context.Context, p parcel) error {
	defer v.progress.Add(1)
	if v.has.includes(p) {
		return ctx.Err()
	}
	if len(p.body) > maxBodyBytes {
		v.conn.WarnOnce("a finding's inputs are too large to share, so the other members miss it; copy its folder to them")
		return nil
	}
	err := v.write(ctx, p)
	switch {
	case err == nil:
		v.has.add(p)
	case overLimit(err):
		v.refusedAt = time.Now()
		v.refused.Store(true)
		v.conn.WarnOnce(fmt.Sprintf("the NATS server has no room for an input in the stream %s (%v), so the other members miss it; "+
			"raise the limit", v.name, err))
		return nil
	}
	return err
}
