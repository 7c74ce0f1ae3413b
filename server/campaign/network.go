package campaign

import (
	"context"
	"errors"

	"fizz/server/output"
)

// Network says how a campaign reaches its workers and its other members.
type Network struct {
	// Listen is the HOST:PORT of a server to embed, and Connect the URLs of one that exists.
	Listen, Connect string
}

// Validate refuses a network that cannot serve a campaign with this many local jobs.
func (n Network) Validate(jobs int) error {
	if jobs == 0 && n.Listen == "" && n.Connect == "" {
		return errors.New("--jobs 0 leaves all execution to workers, but none could reach this campaign; " +
			"add --listen or --connect, or use --jobs 1")
	}
	return nil
}

type network struct{}

func (c *campaign) openNetwork(context.Context) error { return nil }

func (c *campaign) describeNetwork(*output.Summary) {}

func (c *campaign) closeNetwork() error { return nil }

// share is a job's place among all the jobs of all members.
func (c *campaign) share(job int) (index, count int) { return job, c.Jobs }
