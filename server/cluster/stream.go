package cluster

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"fizz/server/broker"
)

const (
	retryInterval = 200 * time.Millisecond
	// A stream can be deleted or replaced while the connection stands.
	checkInterval = 2 * time.Second
	// An error that lasts this many tries is more than a server that is starting.
	triesBeforeWarning = 10
	prefetchBytes      = 8 << 20
)

var (
	subjectEndings = map[Worth]string{Kept: ".kept", Confirmed: ".confirmed"}
	errStreamLost  = errors.New("the stream may have lost messages")
)

// follow keeps the member and the stream in step. After any fault it reads the stream from its
// start, and publishes whatever that lacks.
func (m *Member) follow(ctx context.Context) {
	for failures := 0; ctx.Err() == nil; broker.Sleep(ctx, retryInterval) {
		if !m.conn.IsConnected() {
			continue
		}
		err := (&visit{Member: m, has: worths{}}).run(ctx)
		if failures++; m.settled.Swap(false) {
			failures = 0
		}
		streamless := errors.Is(err, nats.ErrNoResponders) || errors.Is(err, jetstream.ErrJetStreamNotEnabled) ||
			errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount)
		switch m.streamless.Store(streamless); {
		case streamless:
			m.conn.WarnOnce("the NATS server has no JetStream, so members share nothing, though workers work; start it with -js")
		case failures == triesBeforeWarning && ctx.Err() == nil:
			m.conn.WarnOnce(fmt.Sprintf("cannot use the stream %s: %v; members share nothing until that is mended", m.name, err))
		}
	}
}

// visit is one unbroken use of the stream.
type visit struct {
	*Member
	stream jetstream.Stream
	// has is what the stream is known to have.
	hasMu sync.Mutex
	has   worths
}

func (v *visit) run(ctx context.Context) (err error) {
	reconnects := v.conn.Stats().Reconnects
	if v.stream, err = v.open(ctx); err != nil {
		return err
	}
	first := *v.stream.CachedInfo()
	v.read.Store(first.State.LastSeq - first.State.Msgs)
	v.streamless.Store(false)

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
		case item := <-v.outbox:
			if err = v.send(ctx, item); err != nil {
				v.settled.Store(false)
			}
			v.sent(item.Input)
		case <-ticker.C:
			switch {
			case v.conn.Stats().Reconnects != reconnects:
				err = errStreamLost
			case v.read.Load() >= first.State.LastSeq && (!v.settled.Load() || v.overflowed.Load()):
				err = v.sendHoldings(ctx)
			case time.Since(checked) > checkInterval:
				err, checked = v.check(ctx, &first), time.Now()
			}
		}
	}
	return err
}

// open leaves a stream that exists as it is, so that its owner may give it replicas.
func (v *visit) open(ctx context.Context) (jetstream.Stream, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stream, err := v.js.Stream(ctx, v.name)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		return v.js.CreateStream(ctx, jetstream.StreamConfig{
			Name: v.name, Subjects: []string{v.name + ".*"}, Storage: jetstream.FileStorage,
		})
	}
	return stream, err
}

func (v *visit) check(ctx context.Context, first *jetstream.StreamInfo) error {
	read := v.read.Load()
	stream, err := v.open(ctx)
	if err != nil {
		return err
	}
	if now := stream.CachedInfo(); !now.Created.Equal(first.Created) || now.State.LastSeq < read ||
		now.State.FirstSeq > first.State.LastSeq+1 || first.State.Msgs > now.State.Msgs {
		return errStreamLost
	}
	return nil
}

// note records that the stream has an item, and reports whether that is news.
func (v *visit) note(item Item) bool {
	v.hasMu.Lock()
	defer v.hasMu.Unlock()
	return v.has.add(item) < item.Worth
}

func (v *visit) sendHoldings(ctx context.Context) error {
	v.settled.Store(false)
	v.overflowed.Store(false)
	for item := range v.options.Holdings {
		v.hold(item)
		if err := v.send(ctx, item); err != nil {
			return err
		}
	}
	v.settled.Store(true)
	return nil
}

func (v *visit) send(ctx context.Context, item Item) error {
	defer v.moves.Add(1)
	if !v.note(item) {
		return ctx.Err()
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	m := &nats.Msg{Subject: v.name + subjectEndings[item.Worth], Header: nats.Header{}}
	sum := fmt.Sprintf("%x", sha256.Sum256(item.Input))
	if err := v.attach(ctx, m, sum, item.Input); err != nil {
		return err
	}
	// The server drops what several members publish at about the same time.
	id := fmt.Sprint(sum, item.Worth, v.stream.CachedInfo().State.FirstSeq)
	_, err := v.js.PublishMsg(ctx, m, jetstream.WithMsgID(id))
	return err
}

func (v *visit) receive(ctx context.Context) error {
	consumer, err := v.stream.OrderedConsumer(ctx, jetstream.OrderedConsumerConfig{InactiveThreshold: time.Minute, MaxResetAttempts: 1})
	if err != nil {
		return err
	}
	messages, err := consumer.Messages(jetstream.PullMaxBytes(max(prefetchBytes, 2*int(v.conn.MaxPayload()))))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for ctx.Err() == nil {
		m, err := messages.Next(jetstream.NextContext(ctx))
		if err != nil {
			return err
		}
		place, err := m.Metadata()
		if err != nil {
			return err
		}
		if err := v.take(ctx, m); err != nil {
			return err
		}
		v.read.Store(place.Sequence.Stream)
		v.behind.Store(place.NumPending)
		v.moves.Add(1)
	}
	return nil
}

func (v *visit) take(ctx context.Context, m jetstream.Msg) (err error) {
	var item Item
	for worth, ending := range subjectEndings {
		if m.Subject() == v.name+ending {
			item.Worth = worth
		}
	}
	if item.Input, err = v.detach(ctx, m); errors.Is(err, errNoInput) || item.Worth == 0 {
		v.conn.WarnOnce("skipping a message in the stream " + v.name + " that holds no input")
		return nil
	} else if err != nil {
		return err
	}
	v.note(item)
	if before := v.hold(item); before < item.Worth {
		v.options.Take(item, before == 0)
	}
	return nil
}
