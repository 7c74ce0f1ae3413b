package remote

import (
	"bufio"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/micro"

	"fizz/server/target/executor"
	"fizz/server/target/trace"
)

// A session is dropped when its campaign has been silent this long. While the session is running a
// batch, and so may hold a slot, it is dropped after only answerTime.
const idleTime = 30 * time.Second

// session is a worker's side of one search. Its target process remembers what that search has seen.
type session struct {
	worker *Worker
	target *loaded
	// life ends when the session does. runs can end earlier: that stops the target, but lets the
	// session still report the results that it has.
	life, runs       context.Context
	close, interrupt context.CancelFunc

	requests chan micro.Request
	in, out  chan []byte
	buffer   *bufio.Writer
	reports  *gob.Encoder
	process  *executor.Executor // nil until the first order

	heard        atomic.Pointer[time.Time]
	busy, enough atomic.Bool
}

func (w *Worker) startSession(ctx context.Context) *session {
	s := &session{
		worker: w, target: w.target,
		requests: make(chan micro.Request, 1), in: make(chan []byte, 1), out: make(chan []byte),
	}
	s.life, s.close = context.WithCancel(ctx)
	s.runs, s.interrupt = context.WithCancel(s.life)
	s.buffer = bufio.NewWriterSize(s, maxPiece)
	s.reports = gob.NewEncoder(s.buffer)
	s.heard.Store(new(time.Now()))
	w.running.Go(s.answer)
	w.running.Go(s.runOrders)
	return s
}

func (s *session) abandoned() bool {
	silence := time.Since(*s.heard.Load())
	return silence > idleTime || silence > answerTime && (s.busy.Load() || s.runs.Err() != nil)
}

// take queues a request. The queue holds only one, because a campaign waits for each answer.
func (s *session) take(r micro.Request) bool {
	s.heard.Store(new(time.Now()))
	select {
	case s.requests <- r:
		return s.life.Err() == nil
	default:
		return false
	}
}

// answer passes the data of each request to runOrders, and replies with a piece of the reports.
func (s *session) answer() {
	for {
		select {
		case <-s.life.Done():
			return
		case r := <-s.requests:
			if piece, err := s.swap(r); err != nil {
				s.close()
				_ = r.Error(codeLost, "the session has ended", nil)
			} else {
				_ = r.Respond(pack(piece))
			}
		}
	}
}

func (s *session) swap(r micro.Request) ([]byte, error) {
	piece, err := unpack(r.Data())
	if err != nil {
		return nil, err
	}
	wish := r.Headers().Get(wishHeader)
	s.enough.Store(wish == wishEnough)
	if len(piece) > 0 {
		select {
		case s.in <- piece:
		case <-s.life.Done():
		}
	}
	if wish == wishMore {
		return nil, s.life.Err()
	}
	select {
	case piece = <-s.out:
		return piece, nil
	case <-time.After(pollTime):
		return nil, nil
	case <-s.life.Done():
		return nil, s.life.Err()
	}
}

// Write waits until the campaign has asked for all of the data.
func (s *session) Write(data []byte) (n int, err error) {
	for piece := range slices.Chunk(data, pieceSize(s.worker.conn.MaxPayload())) {
		select {
		case s.out <- slices.Clone(piece):
			n += len(piece)
		case <-s.life.Done():
			return n, s.life.Err()
		}
	}
	return n, nil
}

// runOrders runs the campaign's orders until the session ends.
func (s *session) runOrders() {
	defer func() {
		s.close()
		if s.process != nil {
			s.process.Close()
		}
	}()
	stream := &pieces{next: func() ([]byte, error) {
		select {
		case piece := <-s.in:
			return piece, nil
		case <-s.runs.Done():
			return nil, s.runs.Err()
		}
	}}
	for orders := gob.NewDecoder(stream); ; stream.taken = 0 {
		var o order
		if orders.Decode(&o) != nil {
			return
		}
		last, err := s.run(&o)
		if s.life.Err() != nil {
			return
		}
		if err != nil && s.runs.Err() == nil {
			last.Failure = err.Error()
			s.worker.conn.WarnOnce("cannot run a batch: " + last.Failure)
		}
		if s.reports.Encode(&last) != nil || s.buffer.Flush() != nil {
			return
		}
	}
}

// run reports the results of an order, and returns the report that ends it.
func (s *session) run(o *order) (last report, err error) {
	last.OtherLayout = o.Layout != s.target.layout
	if last.OtherLayout {
		// The batch still runs, since it may load the library that this target lacks.
		o.Batch.Guide, o.Batch.Mode = nil, trace.Screen
	}
	if !soundBatch(&o.Batch, s.target.Target) {
		return last, errors.New("the campaign sent a batch that no search could have")
	}
	if err := s.prepare(o.Kind, o.Rules); err != nil {
		return last, err
	}
	s.busy.Store(true)
	defer s.busy.Store(false)
	select {
	case s.worker.slots <- struct{}{}:
		defer func() { <-s.worker.slots }()
	case <-s.runs.Done():
		return last, s.runs.Err()
	}
	before, flushed := s.process.Spent(), time.Now()
	err = s.process.Run(&o.Batch, func(i int, r *trace.Result) bool {
		if last.OtherLayout {
			return true
		}
		result := *r
		result.Evidence = renamed(r.Evidence, s.target.Path(), targetObject)
		failure := s.reports.Encode(&report{Spent: s.process.Spent().Since(before), Index: i, Result: &result})
		if failure == nil && time.Since(flushed) > pollTime {
			failure, flushed = s.buffer.Flush(), time.Now()
		}
		return failure == nil && !s.enough.Load()
	})
	last.Spent = s.process.Spent().Since(before)
	s.worker.executions.Add(last.Spent.Executions)
	if errors.Is(err, executor.ErrNewLibrary) {
		last.OtherLayout, err = true, s.worker.reload(s.runs, s.target)
	}
	return last, err
}

func (s *session) prepare(kind executor.Kind, rules executor.Rules) (err error) {
	if s.process != nil {
		return nil
	}
	if kind != executor.InProcess && kind != executor.Fork && kind != executor.Spawn {
		return fmt.Errorf("there is no executor %.20q", kind)
	}
	if kind, err = s.target.Choose(kind); err == nil {
		s.process, err = executor.New(s.runs, s.target.Under(rules), kind)
	}
	return err
}
