package remote

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/micro"

	"fizz/server/network/broker"
	"fizz/server/target/executor"
)

const (
	// MaxSlots is the most batches that one worker may run at a time.
	MaxSlots = 4096
	// A worker that refused or failed is left alone for this long.
	banTime = 10 * time.Second
	// The pings slow down by this much for each worker. It is short, since a new worker idles until a ping finds it.
	callPerWorker = 10 * time.Millisecond
)

// peer is what a campaign knows of a worker. Pool.mu guards it.
type peer struct {
	id string
	// slots is 0 while the worker cannot be used. searches counts the searches that have a session with it.
	slots, searches int
	greetAfter      time.Time
}

// crowding returns the searches for each slot that the worker would have if it took more searches.
func (w *peer) crowding(more int) float64 { return float64(w.searches+more) / float64(w.slots) }

// Pool is the workers that a campaign can use. It may be used concurrently.
type Pool struct {
	conn             *broker.Conn
	target           *executor.Target
	identity, layout string
	arguments        string
	roster           *broker.Roster

	mu    sync.Mutex
	peers map[string]*peer
}

// NewPool looks for workers until ctx is done. The hash is the target's.
func NewPool(ctx context.Context, conn *broker.Conn, target *executor.Target, hash string) (p *Pool, err error) {
	p = &Pool{
		conn: conn, target: target, peers: map[string]*peer{},
		identity: identity(hash), layout: layout(target.Program), arguments: describeCommand(target.Command()),
	}
	p.roster, err = conn.Watch(ctx, service, callPerWorker, func(id string) { p.heard(ctx, id) })
	return p, err
}

// Count returns how many workers can be used, and how many batches they can run at a time.
func (p *Pool) Count() (workers, slots int) {
	live := p.roster.IDs()
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.peers, func(id string, w *peer) bool {
		_, found := slices.BinarySearch(live, id)
		if !found {
			w.slots = 0
			return true
		}
		workers, slots = workers+min(w.slots, 1), slots+w.slots
		return false
	})
	return workers, slots
}

func (p *Pool) heard(ctx context.Context, id string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w := p.peers[id]
	if w == nil {
		w = &peer{id: id}
		p.peers[id] = w
	}
	if w.slots == 0 && time.Now().After(w.greetAfter) {
		w.greetAfter = time.Now().Add(answerTime)
		go p.greet(ctx, w)
	}
}

// introduce adds to a request what a worker must have in common with the campaign.
func (p *Pool) introduce(m *nats.Msg) {
	m.Header.Set(targetHeader, p.identity)
	m.Header.Set(argumentsHeader, p.arguments)
	if p.target.Command().Folder != "" {
		m.Header.Set(folderHeader, "yes")
	}
}

func (p *Pool) greet(ctx context.Context, w *peer) {
	greeting := nats.NewMsg(subject(w.id, greetEndpoint))
	p.introduce(greeting)
	answer, err := p.ask(ctx, greeting)
	if err != nil {
		p.failed(w, err)
		return
	}
	slots, err := strconv.Atoi(string(answer))
	if err != nil || slots < 1 || slots > MaxSlots {
		p.failed(w, errDamaged)
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	w.slots = slots
}

var (
	errUnanswered = errors.New("the worker did not answer")
	errLost       = errors.New("the worker has dropped the session")
)

func (p *Pool) ask(ctx context.Context, m *nats.Msg) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	answer, err := p.conn.RequestMsgWithContext(ctx, m)
	if errors.Is(err, nats.ErrMaxPayload) {
		return nil, fmt.Errorf("no request fits in the NATS server's max_payload of %d bytes; raise it", p.conn.MaxPayload())
	}
	if err != nil {
		return nil, errUnanswered
	}
	switch answer.Header.Get(micro.ErrorCodeHeader) {
	case "":
		return answer.Data, nil
	case codeLost:
		return nil, errLost
	default:
		return nil, fmt.Errorf("it refuses this campaign: %s", printable(string(answer.Data)))
	}
}

// printable makes a worker's words fit for a terminal.
func printable(text string) string {
	const most = 500
	text = text[:min(len(text), most)]
	if slices.ContainsFunc([]rune(text), func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// failed stops the use of a worker until it answers a greeting again.
func (p *Pool) failed(w *peer, cause error) {
	var ban time.Duration
	if !errors.Is(cause, errUnanswered) && !errors.Is(cause, errLost) {
		ban = banTime
		p.conn.WarnOnce("not using a worker: " + cause.Error())
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	w.slots, w.greetAfter = 0, time.Now().Add(ban)
}

// choose returns the worker that a search should use next, or nil if there is none. present is the
// search's current worker, or nil. The search changes workers only if present has gone, or if present
// has more searches than slots while another worker is less crowded.
func (p *Pool) choose(present *peer) *peer {
	p.mu.Lock()
	defer p.mu.Unlock()
	if present != nil && present.searches <= present.slots {
		return present
	}
	var best *peer
	if present != nil {
		present.searches--
		if present.slots > 0 {
			best = present
		}
	}
	for _, w := range p.peers {
		if w.slots > 0 && (best == nil || w.crowding(1) < best.crowding(1)) {
			best = w
		}
	}
	if best != nil {
		best.searches++
	}
	return best
}

func (p *Pool) leave(w *peer) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.searches--
}
