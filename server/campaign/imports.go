package campaign

import "context"

// Imports are what a campaign takes from other tools.
type Imports struct {
	Dictionary [][]byte
	// Longest is the size of the largest seed's file, or 0.
	Longest int
}

type imports struct{}

func (c *campaign) openImports(context.Context) error { return nil }

// export hears of each input that joins the corpus, from any job.
func (c *campaign) export([]byte) error { return nil }

func (c *campaign) closeImports() error { return nil }
