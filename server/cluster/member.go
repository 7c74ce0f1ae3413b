// Package cluster lets the campaigns on one target, its members, share what they keep through a
// durable stream. Only inputs are shared. Each member runs them itself, and believes nothing else.
package cluster

import (
	"context"
	"crypto/sha256"
	"iter"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/nats-io/nats.go/micro"

	"fizz/server/broker"
)

const (
	// What does not fit in the outbox is published later, from the holdings.
	outboxItems = 4096
	outboxBytes = 32 << 20
	// A member that is leaving gives up on a server that makes no progress for this long.
	patience     = 5 * time.Second
	waitInterval = 5 * time.Millisecond
	// Every member calls every other, and an old roster only makes the division less even.
	callPerMember = 50 * time.Millisecond
)

// Worth is why an input is shared. The greater includes the lesser.
type Worth uint8

// A Kept input is in a corpus. A Confirmed one is also a test, or shows a finding.
const (
	Kept Worth = iota + 1
	Confirmed
)

// Item is a shared input.
type Item struct {
	Worth Worth
	Input []byte
}

// worths remembers inputs by their hashes.
type worths map[[sha256.Size]byte]Worth

// add returns the worth that the input had before.
func (w worths) add(item Item) Worth {
	key := sha256.Sum256(item.Input)
	before := w[key]
	w[key] = max(before, item.Worth)
	return before
}

// Options configure a member.
type Options struct {
	// Hash is the target's, in hexadecimal.
	Hash string
	// Take is given each item of another member, from one goroutine. fresh says that the input has
	// not come before, with a lesser worth.
	Take func(item Item, fresh bool)
	// Holdings lists all that the member has kept, for a stream that may lack it.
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

	outbox chan Item
	// unsent counts the items in the outbox or on their way, and unsentBytes their size.
	unsent, unsentBytes atomic.Int64
	overflowed          atomic.Bool
	// settled says that the stream has the holdings, and streamless that the server has no streams.
	settled, streamless atomic.Bool
	// read is the stream's last message that has been taken in, and behind counts those after it.
	// moves counts all progress.
	read, behind, moves atomic.Uint64

	mu   sync.Mutex
	held worths
}

// Join starts a member, which lasts until Leave.
func Join(conn *broker.Conn, o Options) (m *Member, err error) {
	const nameDigits = 32
	m = &Member{options: o, conn: conn, name: "fizz-" + o.Hash[:nameDigits], outbox: make(chan Item, outboxItems), held: worths{}}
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

// Leave returns when Take and Holdings are no longer called.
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

func (m *Member) hold(item Item) (before Worth) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.held.add(item)
}

// Publish shares an input that is among the holdings, unless that has been done. It never blocks.
func (m *Member) Publish(worth Worth, input []byte) {
	if m.hold(Item{worth, input}) >= worth {
		return
	}
	m.unsent.Add(1)
	if m.unsentBytes.Add(int64(len(input))) <= outboxBytes {
		select {
		case m.outbox <- Item{worth, slices.Clone(input)}:
			return
		default:
		}
	}
	m.overflowed.Store(true)
	m.sent(input)
}

func (m *Member) sent(input []byte) {
	m.unsentBytes.Add(-int64(len(input)))
	m.unsent.Add(-1)
}

// Flush waits until the stream has all that this member holds, and reports whether it has.
func (m *Member) Flush(ctx context.Context) bool {
	return m.await(ctx, func() bool { return m.unsent.Load() == 0 && !m.overflowed.Load() && m.settled.Load() })
}

// CatchUp waits until this member has taken all that the stream now has, and reports whether it has.
func (m *Member) CatchUp(ctx context.Context) bool {
	if !m.reachable() {
		return false
	}
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	stream, err := m.js.Stream(asking, m.name)
	return err == nil && m.await(ctx, func() bool { return m.read.Load() >= stream.CachedInfo().State.LastSeq })
}

// Current reports whether this member has taken all that it has heard of.
func (m *Member) Current() bool { return m.behind.Load() == 0 }

func (m *Member) reachable() bool { return m.conn.IsConnected() && !m.streamless.Load() }

func (m *Member) await(ctx context.Context, done func() bool) bool {
	moves, moved := m.moves.Load(), time.Now()
	for !done() {
		if now := m.moves.Load(); now != moves {
			moves, moved = now, time.Now()
		}
		if !m.reachable() || time.Since(moved) > patience || !broker.Sleep(ctx, waitInterval) {
			return false
		}
	}
	return true
}
