package campaign

import (
	"context"

	"fizz/server/output"
)

// Network says how a campaign reaches its workers and its other members.
type Network struct{}

type network struct{}

func (c *campaign) openNetwork(context.Context) error { return nil }

func (c *campaign) describeNetwork(*output.Summary) {}

func (c *campaign) closeNetwork() error { return nil }
