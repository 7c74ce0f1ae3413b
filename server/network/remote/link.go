package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"time"

	"github.com/nats-io/nats.go"
)

// When the search is over, a worker has this long to report what it had run.
const finalReportTime = 300 * time.Millisecond

// link is a campaign's side of a session.
type link struct {
	pool   *Pool
	worker *peer
	id     string
	life   context.Context
	cancel context.CancelFunc
	detach func() bool

	opened, enough bool
	unsent         bytes.Buffer
	orders         *gob.Encoder
	stream         pieces
	reports        *gob.Decoder
}

func (p *Pool) newLink(ctx context.Context, w *peer) *link {
	l := &link{pool: p, worker: w, id: rand.Text()}
	l.life, l.cancel = context.WithCancel(context.WithoutCancel(ctx))
	l.detach = context.AfterFunc(ctx, func() {
		time.AfterFunc(finalReportTime, l.cancel)
		l.sayEnd()
	})
	l.stream.next = l.swap
	l.orders, l.reports = gob.NewEncoder(&l.unsent), gob.NewDecoder(&l.stream)
	return l
}

func (l *link) message(endpoint string) *nats.Msg {
	return &nats.Msg{Subject: subject(l.worker.id, endpoint), Header: nats.Header{sessionHeader: {l.id}}}
}

// sayEnd tells the worker to end the session. If the message is lost, the session expires by itself.
func (l *link) sayEnd() { _ = l.pool.conn.PublishMsg(l.message(endEndpoint)) }

func (l *link) close() {
	l.cancel()
	if l.detach() {
		l.sayEnd()
	}
}

// swap sends a piece of the order, if any is left, and returns a piece of the reports.
func (l *link) swap() ([]byte, error) {
	m := l.message(sessionEndpoint)
	size := pieceSize(l.pool.conn.MaxPayload())
	if !l.opened {
		l.opened = true
		l.pool.introduce(m)
		size = max(size-m.Size(), 0)
	}
	m.Data = pack(l.unsent.Next(size))
	if l.unsent.Len() > 0 {
		m.Header.Set(wishHeader, wishMore)
	} else if l.enough {
		m.Header.Set(wishHeader, wishEnough)
	}
	answer, err := l.pool.ask(l.life, m)
	if err != nil {
		return nil, carrierError{err}
	}
	return unpack(answer)
}

// carrierError is a failure to carry the stream, as opposed to one to decode it.
type carrierError struct{ error }

// send queues an order. It leaves with the first call of next.
func (l *link) send(o *order) error {
	l.enough = false
	return l.orders.Encode(o)
}

func (l *link) next() (r report, err error) {
	l.stream.taken = 0
	err = l.reports.Decode(&r)
	if carrier, ok := errors.AsType[carrierError](err); ok {
		return r, carrier.error
	}
	if err != nil {
		return r, errDamaged
	}
	return r, nil
}
