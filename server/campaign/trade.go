package campaign

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"fizz/server/results/triage"
	"fizz/server/search/corpus"
	"fizz/server/target/trace"
)

const (
	tradeInterval = 500 * time.Millisecond
	// A large sync folder is looked at less often, so that looking takes a fiftieth of the time.
	tradeRest = 50
	// maxTakenBytes bounds what one look puts into the searches' inboxes.
	maxTakenBytes = 32 << 20
)

// trader trades inputs in the sync folder, on a goroutine of its own so that no search waits for it.
type trader struct {
	options    *Options
	keeper     *triage.Keeper
	exchange   *exchange
	folder     *corpus.Sync
	stop, done chan struct{}
	warned     bool
	// failure is why an input could not be taken in. No more are after it.
	failure error

	mu     sync.Mutex
	outbox [][]byte
}

func (c *campaign) newTrader(folder *corpus.Sync) *trader {
	t := &trader{
		options: &c.Options, keeper: c.keeper, exchange: c.exchange,
		folder: folder, stop: make(chan struct{}), done: make(chan struct{}),
	}
	c.Log.Info("trading inputs as " + folder.Path())
	go t.run()
	return t
}

func (t *trader) offer(input []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.outbox = append(t.outbox, slices.Clone(input))
}

func (t *trader) run() {
	defer close(t.done)
	t.giveCorpus()
	for rest := tradeInterval; ; {
		select {
		case <-t.stop:
			t.giveOffers()
			return
		case <-time.After(rest):
		}
		t.giveOffers()
		start := time.Now()
		if t.failure == nil {
			t.take()
		}
		rest = min(max(tradeInterval, tradeRest*time.Since(start)), time.Minute)
	}
}

// giveCorpus gives what no job will report: the seeds, and the inputs of a resumed campaign.
func (t *trader) giveCorpus() {
	entries, err := corpus.List(trace.File, t.options.Output.Path())
	t.check(err)
	reader := corpus.NewReader(trace.File, nil, trace.Limits{})
	for _, e := range entries {
		input, err := reader.Read(e)
		if err == nil && !e.Hang {
			t.check(t.folder.Give(input))
		}
	}
}

func (t *trader) giveOffers() {
	t.mu.Lock()
	inputs := t.outbox
	t.outbox = nil
	t.mu.Unlock()
	for _, input := range inputs {
		t.check(t.folder.Give(input))
	}
}

func (t *trader) take() {
	longest, room := t.options.raisedLimits().Bytes, maxTakenBytes
	t.folder.Take(func(input []byte) bool {
		// The searches would cut it short, in bytes and in steps.
		t.failure = t.keeper.Adopt(triage.Imported, [][]byte{input})
		t.exchange.inject(input[:min(len(input), longest)])
		room -= len(input)
		return room > 0 && !t.stopped() && t.failure == nil
	})
}

func (t *trader) stopped() bool {
	select {
	case <-t.stop:
		return true
	default:
		return false
	}
}

// check does not end the campaign, whose own results are safe in the output folder.
func (t *trader) check(err error) {
	if err != nil && !t.warned {
		t.warned = true
		t.options.Log.Warn("cannot share an input: " + err.Error() + "; the other fuzzers miss it, so check the --sync folder and its disk")
	}
}

func (t *trader) close() error {
	close(t.stop)
	<-t.done
	if errors.Is(t.failure, context.Canceled) {
		t.failure = nil
	}
	return errors.Join(t.failure, t.folder.Close())
}
