package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/nats-io/nats.go/micro"

	"fizz/server/build/files"
	"fizz/server/network/broker"
	"fizz/server/target/executor"
)

// Each session has a target process, and several campaigns may share a worker.
const sessionsPerSlot = 64

// loaded is a target, with what identifies it.
type loaded struct {
	*executor.Target
	file             os.FileInfo
	identity, layout string
}

// Worker runs batches on one target, for any campaign that has the same target and arguments.
type Worker struct {
	command executor.Command
	// slots holds a token for each batch that is running.
	slots      chan struct{}
	executions atomic.Uint64

	conn    *broker.Conn
	running sync.WaitGroup

	mu       sync.Mutex
	target   *loaded
	sessions map[string]*session
	stopped  bool
}

// NewWorker loads the target of a worker that runs up to jobs batches at a time.
func NewWorker(ctx context.Context, command executor.Command, jobs int) (*Worker, error) {
	w := &Worker{command: command, slots: make(chan struct{}, jobs), sessions: map[string]*session{}}
	target, err := executor.Open(ctx, command)
	if err != nil {
		return nil, err
	}
	return w, w.use(target)
}

func (w *Worker) use(target *executor.Target) error {
	file, err := os.Stat(w.command.Path)
	if err != nil {
		return err
	}
	hash, err := files.Hash(w.command.Path)
	if err == nil {
		w.target = &loaded{target, file, identity(hash), layout(target.Program)}
	}
	return err
}

// Executions counts the runs so far.
func (w *Worker) Executions() uint64 { return w.executions.Load() }

// Serve works until ctx is done, or the server refuses the connection.
func (w *Worker) Serve(ctx context.Context, conn *broker.Conn) error {
	ctx, cancel := context.WithCancel(ctx)
	defer w.stop()
	defer cancel()
	w.conn = conn
	instance, err := conn.Announce(service)
	if err != nil {
		return errors.Join(conn.Refused(), err)
	}
	defer instance.Stop() //nolint:errcheck // fails only if the connection is closed
	for name, handle := range map[string]func(context.Context, micro.Request){
		greetEndpoint: w.greet, sessionEndpoint: w.carry, endEndpoint: w.end,
	} {
		err := instance.AddEndpoint(name, micro.ContextHandler(ctx, handle),
			micro.WithEndpointSubject(subject(instance.Info().ID, name)))
		if err != nil {
			return errors.Join(conn.Refused(), err)
		}
	}
	for conn.Refused() == nil && broker.Sleep(ctx, pollTime) {
		w.expire()
	}
	return conn.Refused()
}

func (w *Worker) stop() {
	w.mu.Lock()
	w.stopped = true
	w.mu.Unlock()
	w.running.Wait()
}

// admit refuses a campaign on another target, or with other arguments for it. The caller holds w.mu.
func (w *Worker) admit(ctx context.Context, campaign micro.Headers) error {
	// The file may have been built anew for the next campaign.
	file, err := os.Stat(w.command.Path)
	old := w.target.file
	if err == nil && (!os.SameFile(file, old) || !file.ModTime().Equal(old.ModTime())) {
		var target *executor.Target
		if target, err = executor.Open(ctx, w.command); err == nil {
			err = w.use(target)
		}
	}
	if err == nil {
		err = w.compare(campaign)
	}
	if err != nil {
		w.conn.WarnOnce("refusing a campaign: " + err.Error())
	}
	return err
}

func (w *Worker) compare(campaign micro.Headers) error {
	theirs, ours := campaign.Get(targetHeader), w.target.identity
	if theirs != ours {
		return fmt.Errorf("the target's hash differs: the campaign has %.12q and the worker has %.12q; "+
			"give both the same target file and the same fizz", theirs, ours)
	}
	theirs, ours = campaign.Get(argumentsHeader), describeCommand(w.command)
	if theirs != ours {
		return fmt.Errorf("the target's arguments differ: the campaign has %s and the worker has %s; "+
			"give both the same arguments after --, and the same --input-name and --input-args", printable(theirs), ours)
	}
	if campaign.Get(folderHeader) != "" && w.command.Folder == "" {
		return errors.New("the campaign's target runs in a folder of its own and the worker's does not; give the worker --cwd too")
	}
	return nil
}

// refuse answers a request with the reason why the worker will not serve it. The handlers ignore
// errors in answering, because a campaign that gets no answer asks again.
func refuse(r micro.Request, reason error) {
	_ = r.Error(codeRefused, "refused", []byte(reason.Error()))
}

// greet answers with the number of slots.
func (w *Worker) greet(ctx context.Context, r micro.Request) {
	w.mu.Lock()
	err := w.admit(ctx, r.Headers())
	w.mu.Unlock()
	if err != nil {
		refuse(r, err)
		return
	}
	_ = r.Respond([]byte(strconv.Itoa(cap(w.slots))))
}

func (w *Worker) carry(ctx context.Context, r micro.Request) {
	s, err := w.find(ctx, r.Headers())
	switch {
	case err != nil:
		refuse(r, err)
	case s == nil || !s.take(r):
		_ = r.Error(codeLost, "no such session", nil)
	}
}

// find returns the request's session, and starts it if the request opens one. It returns nil for an
// unknown session.
func (w *Worker) find(ctx context.Context, h micro.Headers) (*session, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	id := h.Get(sessionHeader)
	if h.Get(targetHeader) == "" || w.sessions[id] != nil || w.stopped {
		return w.sessions[id], nil
	}
	if err := w.admit(ctx, h); err != nil {
		return nil, err
	}
	if len(w.sessions) >= sessionsPerSlot*cap(w.slots) {
		return nil, errors.New("it serves too many searches already; start more workers")
	}
	w.sessions[id] = w.startSession(ctx)
	return w.sessions[id], nil
}

func (w *Worker) end(_ context.Context, r micro.Request) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := w.sessions[r.Headers().Get(sessionHeader)]
	if s != nil {
		s.interrupt()
	}
}

// expire drops the sessions whose campaigns have gone.
func (w *Worker) expire() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, s := range w.sessions {
		if s.abandoned() {
			s.close()
			delete(w.sessions, id)
		}
	}
}

// reload opens the target again after it has loaded a new library. Only later sessions use the result.
func (w *Worker) reload(ctx context.Context, old *loaded) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.target != old {
		return nil
	}
	target, err := old.Reload(ctx)
	if err != nil {
		return err
	}
	return w.use(target)
}
