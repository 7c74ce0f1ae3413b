package campaign

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"path/filepath"
	"time"

	"fizz/server/build/files"
	"fizz/server/network/broker"
	"fizz/server/network/cluster"
	"fizz/server/network/remote"
	"fizz/server/results/output"
)

// Network says how a campaign reaches its workers and its other members.
type Network struct{ broker.Options }

// Validate refuses a network that is unsafe, or cannot serve a campaign with this many local jobs.
func (n Network) Validate(jobs int) error {
	if jobs == 0 && !n.Enabled() {
		return errors.New("--jobs 0 leaves all execution to workers, but none could reach this campaign; " +
			"add --listen or --connect, or use --jobs 1")
	}
	return n.Check()
}

// network is all zero in a campaign without a server.
type network struct {
	conn    *broker.Conn
	workers *remote.Pool
	member  *cluster.Member
	// salt keeps members with the same seed from making the same search.
	salt uint64
	// budget is shared, since jobs come and go with the workers.
	budget budget
	// unadopted has the other members' inputs that only the searches were given.
	unadopted *exchange
	// failure holds why another member's input could not be taken in.
	failure chan error
	stop    context.CancelFunc
}

func (c *campaign) openNetwork(ctx context.Context) (err error) {
	hash, err := files.Hash(c.target.Path())
	if err != nil {
		return err
	}
	n := &c.network
	if n.conn, err = broker.Open(ctx, c.Network.Options, filepath.Join(c.Output.Path(), output.StreamFolder), c.Log); err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	if c.Network.Listen != "" {
		c.Log.Info("listening; workers and members join with --connect " + n.conn.Address())
	}
	n.salt, n.failure = rand.Uint64(), make(chan error, 1)
	n.unadopted = newExchange(c.MaxMemory / 8)
	n.budget.left = c.MaxExecs
	ctx, n.stop = context.WithCancel(ctx)
	n.workers, err = remote.NewPool(ctx, n.conn, c.target, hash)
	if err == nil {
		n.member, err = cluster.Join(n.conn, cluster.Options{Hash: hash, Take: c.take, Holdings: c.holdings})
	}
	if err != nil {
		return errors.Join(n.conn.Refused(), err)
	}
	c.keeper.Notify(func(input []byte) { n.member.Publish(cluster.NewItem(cluster.Confirmed, input)) })
	c.keeper.NotifySequence(func(inputs [][]byte) { n.member.Publish(cluster.NewItem(cluster.Confirmed, inputs...)) })
	return nil
}

func (c *campaign) describeNetwork(s *output.Summary) {
	n := &c.network
	if n.member != nil {
		_, members := n.member.Place()
		s.Workers, _ = n.workers.Count()
		s.Members = members - 1
	}
}

func (c *campaign) closeNetwork() {
	n := &c.network
	if n.conn == nil {
		return
	}
	n.stop()
	n.conn.Close()
	if n.member != nil {
		n.member.Leave()
	}
}

// networkFailure returns what keeps the campaign from going on, or nil.
func (c *campaign) networkFailure() error {
	select {
	case err := <-c.network.failure:
		return err
	default:
		return c.network.conn.Refused()
	}
}

// share is the place of the job with this rank among all the jobs of all members. The members' parts
// do not overlap, even if they have different numbers of jobs.
func (c *campaign) share(rank, jobs int) (index, count int) {
	if c.network.member == nil {
		return rank, jobs
	}
	place, members := c.network.member.Place()
	return place + members*rank, members * jobs
}

// mergingTime is the end of Time that the search leaves for taking in the other members' last results.
func (c *campaign) mergingTime() time.Duration { return min(c.Time/20, time.Second/2) }
