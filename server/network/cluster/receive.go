package cluster

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"fizz/server/network/broker"
)

const (
	// A member asks for this much at a time, unless the server allows less.
	prefetchMessages = 500
	prefetchBytes    = 8 << 20
	// The server keeps the consumer of a member that is busy, or gone, for this long.
	consumerLife = time.Minute
	// A consumer that is silent this long while the stream has more is of no use.
	stallTime = time.Second
	// Without a consumer, a member that has read everything asks for more this often.
	pollInterval = 50 * time.Millisecond
	// After this long it tries a consumer again, since the server may only have been busy.
	pollTime = 30 * time.Second
)

var errStalled = errors.New("the consumer delivers nothing")

// receive reads the stream's messages until an error occurs. A consumer is the quickest way to read, but
// a server can limit consumers in many ways. So when the consumer fails, receive asks for one message
// after another, which the server does not limit.
func (v *visit) receive(ctx context.Context) error {
	for ctx.Err() == nil {
		_ = v.consume(ctx) // if the error is not specific to consumers, poll returns it too
		if err := v.poll(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (v *visit) consume(ctx context.Context) error {
	creating, cancel := context.WithTimeout(ctx, stallTime)
	defer cancel()
	consumer, err := v.stream.OrderedConsumer(creating, jetstream.OrderedConsumerConfig{
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: v.read.Load() + 1,
		InactiveThreshold: consumerLife, MaxResetAttempts: 1,
	})
	if err != nil {
		return err
	}
	batch := prefetchMessages
	allowed := consumer.CachedInfo().Config.MaxRequestBatch
	if allowed > 0 {
		batch = min(batch, allowed)
	}
	messages, err := consumer.Messages(jetstream.PullMaxMessagesWithBytesLimit(batch, prefetchBytes))
	if err != nil {
		return err
	}
	defer messages.Stop()
	for ctx.Err() == nil {
		m, err := v.next(ctx, messages)
		if err != nil {
			return err
		}
		place, err := m.Metadata()
		if err != nil {
			return err
		}
		v.hearOf(place.Sequence.Stream + place.NumPending)
		err = v.take(ctx, &jetstream.RawStreamMsg{Subject: m.Subject(), Sequence: place.Sequence.Stream, Header: m.Headers(), Data: m.Data()})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// next waits for a message. It gives up if the stream is known to have one that the consumer does not deliver.
func (v *visit) next(ctx context.Context, messages jetstream.MessagesContext) (jetstream.Msg, error) {
	for {
		due := v.read.Load() < v.last.Load()
		waiting, cancel := context.WithTimeout(ctx, stallTime)
		m, err := messages.Next(jetstream.NextContext(waiting))
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			return m, err
		}
		if due {
			return nil, errStalled
		}
	}
}

func (v *visit) poll(ctx context.Context) error {
	for began := time.Now(); time.Since(began) < pollTime; {
		last := v.last.Load()
		m, err := v.stream.GetMsg(ctx, v.read.Load()+1, jetstream.WithGetMsgSubject(v.name+".*"))
		switch {
		case err == nil:
			err = v.take(ctx, m)
		case errors.Is(err, jetstream.ErrMsgNotFound):
			v.read.Store(max(v.read.Load(), last)) // the last ones may have been deleted
			broker.Sleep(ctx, pollInterval)
			err = ctx.Err()
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// take delivers a message, or skips it if it is unusable, and records it as read.
func (v *visit) take(ctx context.Context, m *jetstream.RawStreamMsg) error {
	err := v.deliver(ctx, m)
	switch {
	case errors.Is(err, errNoInput):
		v.conn.WarnOnce("skipping a message in the stream " + v.name + " that holds no input")
	case errors.Is(err, errIncomplete):
		v.conn.WarnOnce("skipping a large input of which the stream " + v.name + " has lost a part; " +
			"the member that kept it publishes it again when it runs with --resume")
	case err != nil:
		return err
	}
	v.read.Store(m.Sequence)
	v.progress.Add(1)
	return nil
}

// deliver passes an item to Options.Take if m is the item's last piece and the member lacks the item.
func (v *visit) deliver(ctx context.Context, m *jetstream.RawStreamMsg) (err error) {
	p := parcel{ending: strings.TrimPrefix(m.Subject, v.name)}
	if p.ending == pieceEnding {
		return nil
	}
	if p.body, err = v.body(ctx, m); err != nil {
		return err
	}
	item, err := p.decode()
	if err != nil {
		return err
	}
	v.has.add(p)
	before := v.held.add(p)
	if before < item.Worth {
		v.options.Take(item, before == 0)
	}
	return nil
}
