// Package cluster lets several campaigns on one target, called members, share their inputs through a
// durable NATS stream. Members share nothing but inputs. Each runs the others' inputs itself, so it
// need not trust their results.
package cluster

import (
	"context"
	"errors"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nats.go/micro"

	"fizz/server/network/broker"
)

const (
	// An item that does not fit in the outbox is published later, when Options.Holdings lists it.
	outboxItems = 4096
	outboxBytes = 32 << 20
	// A member that is leaving gives up on a server that makes no progress for this long.
	serverTimeout = 5 * time.Second
	waitInterval  = 5 * time.Millisecond
	// Every member pings every other, so the pings slow down by this much for each member. A roster
	// that is out of date does little harm: the members only divide their work less evenly.
	callPerMember = 50 * time.Millisecond
)

// These say why Flush did not get everything into the stream.
var (
	ErrOutOfReach = errors.New("the stream is out of reach")
	ErrNoRoom     = errors.New("the stream has no room")
)

// Options configure a member.
type Options struct {
	// Hash is the target's, in hexadecimal.
	Hash string
	// Take is called with each item from another member, always on the same goroutine. fresh is false
	// if the same input has come before with a lesser Worth.
	Take func(item Item, fresh bool)
	// Holdings lists every item that the member has kept, so that it can publish those that the stream lacks.
	Holdings iter.Seq[Item]
}

// Member is one campaign's part in a shared one. It may be used concurrently.
type Member struct {
	options Options
	conn    *broker.Conn
	js      jetstream.JetStream
	// name is that of the stream, and of the service by which members find each other.
	name    string
	service micro.Service
	roster  *broker.Roster
	stop    func()

	outbox chan parcel
	// unsent counts the items in the outbox or on their way, and unsentBytes their size.
	unsent, unsentBytes atomic.Int64
	overflowed          atomic.Bool
	// holdingsSent is set once the holdings have been sent. refused is set if the server had no room for some.
	holdingsSent, refused atomic.Bool
	// streamDenied is set if the server cannot or will not keep the stream at all.
	streamDenied atomic.Bool
	// read is the number of the last message that this member has taken from the stream, and last the
	// highest number that it has heard of. progress grows with each message that is read or written.
	read, last, progress atomic.Uint64

	held worths
}

// Join starts a member, which lasts until Leave.
func Join(conn *broker.Conn, o Options) (m *Member, err error) {
	const nameDigits = 32
	m = &Member{options: o, conn: conn, name: "fizz-" + o.Hash[:nameDigits], outbox: make(chan parcel, outboxItems)}
	if m.js, err = jetstream.New(conn.Conn); err != nil {
		return nil, err
	}
	if m.service, err = conn.Announce(m.name); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	if m.roster, err = conn.Watch(ctx, m.name, callPerMember, nil); err != nil {
		cancel()
		return nil, err
	}
	var following sync.WaitGroup
	following.Go(func() { m.follow(ctx) })
	m.stop = func() {
		cancel()
		following.Wait()
	}
	return m, nil
}

// Leave stops the member. After it returns, Take and Holdings are not called again.
func (m *Member) Leave() { m.stop() }

// Place returns this member's place among the live ones.
func (m *Member) Place() (index, count int) {
	ids := m.roster.IDs()
	index, listed := slices.BinarySearch(ids, m.service.Info().ID)
	if !listed {
		return index, len(ids) + 1
	}
	return index, len(ids)
}

// Publish shares an item, unless it has been shared already. Options.Holdings must list the item too.
// Publish never blocks.
func (m *Member) Publish(item Item) {
	p := encode(item)
	if m.held.add(p) >= p.worth() {
		return
	}
	m.unsent.Add(1)
	if m.unsentBytes.Add(int64(len(p.body))) <= outboxBytes {
		select {
		case m.outbox <- p:
			return
		default:
		}
	}
	m.overflowed.Store(true)
	m.sent(p)
}

func (m *Member) sent(p parcel) {
	m.unsentBytes.Add(-int64(len(p.body)))
	m.unsent.Add(-1)
}

// Flush waits until the stream has all that this member holds.
func (m *Member) Flush(ctx context.Context) error {
	if !m.await(ctx, func() bool { return m.unsent.Load() == 0 && !m.overflowed.Load() && m.holdingsSent.Load() }) {
		return ErrOutOfReach
	}
	if m.refused.Load() {
		return ErrNoRoom
	}
	return nil
}

// CatchUp waits until this member has taken all that the stream now has, and reports whether it has.
func (m *Member) CatchUp(ctx context.Context) bool {
	if !m.reachable() {
		return false
	}
	asking, cancel := context.WithTimeout(ctx, serverTimeout)
	defer cancel()
	stream, err := m.js.Stream(asking, m.name)
	if err != nil {
		return false
	}
	last := stream.CachedInfo().State.LastSeq
	m.hearOf(last)
	return m.await(ctx, func() bool { return m.read.Load() >= last })
}

// Current reports whether this member has taken all that it has heard of.
func (m *Member) Current() bool { return m.read.Load() >= m.last.Load() }

// hearOf notes that the stream reaches at least to this message.
func (m *Member) hearOf(number uint64) {
	for {
		last := m.last.Load()
		if last >= number || m.last.CompareAndSwap(last, number) {
			return
		}
	}
}

func (m *Member) reachable() bool { return m.conn.IsConnected() && !m.streamDenied.Load() }

func (m *Member) await(ctx context.Context, done func() bool) bool {
	seen, seenAt := m.progress.Load(), time.Now()
	for !done() {
		now := m.progress.Load()
		if now != seen {
			seen, seenAt = now, time.Now()
		}
		if !m.reachable() || time.Since(seenAt) > serverTimeout || !broker.Sleep(ctx, waitInterval) {
			return false
		}
	}
	return true
}
