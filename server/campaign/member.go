package campaign

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"fizz/server/network/broker"
	"fizz/server/network/cluster"
	"fizz/server/results/output"
)

// nameMembers is the analysis that wins the goals that other members found.
const nameMembers = "members"

// lingering is how long a member waits for the last results of those that stop with it, and lets
// them fetch its own from a server that it embeds.
const lingering = 200 * time.Millisecond

// shareKept gives an input that a job has kept to the other jobs, fuzzers and members.
func (c *campaign) shareKept(job int, input []byte) {
	c.exchange.publish(job, input)
	if c.trader != nil {
		c.trader.offer(input)
	}
	if c.network.member != nil {
		c.network.member.Publish(cluster.NewItem(cluster.Kept, input))
	}
}

// take does not leave a test or a finding to the searches, which may be slow, absent or over, nor
// an input that they would cut short.
func (c *campaign) take(item cluster.Item, fresh bool) {
	switch {
	case len(item.Earlier) > 0:
		c.noteFailure(c.keeper.AdoptSequence(nameMembers, item.Inputs()))
		return
	case item.Worth == cluster.Confirmed || len(item.Input) > c.searchLimits().Bytes:
		c.noteFailure(c.keeper.Adopt(nameMembers, [][]byte{item.Input}))
	default:
		c.network.unadopted.inject(item.Input)
	}
	if fresh {
		c.exchange.inject(item.Input)
	}
}

// noteFailure has an error in taking in another member's input end the campaign.
func (c *campaign) noteFailure(err error) {
	if err == nil || errors.Is(err, context.Canceled) {
		return
	}
	select {
	case c.network.failure <- err:
	default:
	}
}

// adoptRest runs, until ctx ends, the inputs that were left to the searches. Those may have ended
// before they got to the newest.
func (c *campaign) adoptRest(ctx context.Context) {
	for _, input := range slices.Backward(c.network.unadopted.collect(0)) {
		if ctx.Err() != nil || len(c.network.failure) > 0 {
			return
		}
		c.noteFailure(c.keeper.Adopt(nameMembers, [][]byte{input}))
	}
}

// holdings reads the findings, the tests and the rest of the corpus from the output folder. What
// the user has deleted from there is left out.
func (c *campaign) holdings(yield func(cluster.Item) bool) {
	// The last of the files has the input, and the others what must run before it.
	offer := func(worth cluster.Worth, paths ...string) bool {
		var inputs [][]byte
		for _, path := range paths {
			input, err := os.ReadFile(filepath.Join(c.Output.Path(), path))
			if err != nil {
				return true
			}
			inputs = append(inputs, input)
		}
		return yield(cluster.NewItem(worth, inputs...))
	}
	s := output.Summary{Analyses: map[string]output.Analysis{}}
	c.keeper.Describe(&s)
	for _, f := range s.All() {
		if !offer(cluster.Confirmed, append(slices.Clip(f.Earlier), f.Input)...) {
			return
		}
	}
	for _, test := range c.keeper.Tests() {
		if !offer(cluster.Confirmed, filepath.Join(output.CorpusFolder, test.Input)) {
			return
		}
	}
	entries, _ := os.ReadDir(filepath.Join(c.Output.Path(), output.CorpusFolder))
	for _, entry := range entries {
		if !offer(cluster.Kept, filepath.Join(output.CorpusFolder, entry.Name())) {
			return
		}
	}
}

// merge ends a member's part: it publishes what is left and, until ctx ends, takes what the others have.
func (c *campaign) merge(ctx context.Context) error {
	m := c.network.member
	flushing, stop := outlast(ctx, broker.Grace/2)
	defer stop()
	unflushed := m.Flush(flushing)
	_, members := m.Place()
	if members > 1 {
		broker.Sleep(ctx, min(lingering, cmp.Or(timeLeft(ctx)/2, lingering)))
	}
	if errors.Is(unflushed, cluster.ErrOutOfReach) {
		c.Log.Warn("the stream is out of reach, so this member and the others may lack each other's last results; " +
			"to merge them, run it again with --resume when the server is there")
		return c.networkFailure()
	}
	if errors.Is(unflushed, cluster.ErrNoRoom) {
		c.Log.Warn("the stream had no room for some of this member's results, so the others lack them; " +
			"raise the NATS server's limits, then run it again with --resume")
	}
	caughtUp := ctx.Err() == nil && m.CatchUp(ctx) || m.Current()
	if !caughtUp {
		c.Log.Warn("this member stopped before it had taken all that the others found; to get the rest, run it again with --resume")
	}
	if c.goalReached() == nil {
		c.adoptRest(ctx)
	}
	return c.networkFailure()
}
